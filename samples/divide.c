// Legalising turns / 10 into a product, a long % into a call.
int tenth(int n) { return n / 10; }

long long wrap(long long n, long long m) { return n % m; }

int main() {
  putint(tenth(1234) + wrap(10000000000, 7));
  putch(10);
  return 0;
}
