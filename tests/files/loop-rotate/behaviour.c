// RUN: run --passes mem2reg,instcombine,simplifycfg,loop-rotate,loop-rotate --verify-each
// CHECK: 2 1 | 1 2 | 7 | 3 | 19
int printf(const char *, ...);
void swap(int n) {
  int a = 1, b = 2;
  while (n-- > 0) { int t = a; a = b; b = t; }
  printf("%d %d | ", a, b);
}
int either(int a, int b) {
  int turns = 0;
  while (a > 0 || b > 0) { a--; b -= 2; turns++; }
  return turns;
}
int find(const char *s, int n) {
  int i = 0;
  while (i < n && s[i] != 'd') i++;
  return i;
}
int nest(int n) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      if (j == 2) continue;
      if (sum > 15) return sum;
      sum += i;
    }
  return -1;
}
int main() {
  swap(3);
  swap(0);
  printf("%d | %d | %d\n", either(3, 13), find("abcde", 5), nest(9));
}
