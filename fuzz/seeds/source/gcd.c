// Euclid's algorithm: mem2reg gives m and n a phi each.
int gcd(int m, int n) {
  while (n > 0) {
    int r = m % n;
    m = n;
    n = r;
  }
  return m;
}

int main() {
  putint(gcd(1071, 462));
  putch(10);
  return 0;
}
