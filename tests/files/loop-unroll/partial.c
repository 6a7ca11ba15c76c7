// RUN: compile --passes mem2reg,instcombine,simplifycfg,loop-rotate,loop-unroll --verify-each --emit llvm
// CHECK: @digits
// CHECK: and i32 %n, -4
// CHECK: unrolled:
// CHECK: add nsw i32 %{{.*}}, 4
// CHECK: @uncounted
// CHECK-NOT: unrolled
// RUN: run --passes mem2reg,instcombine,simplifycfg,loop-rotate,loop-unroll --verify-each
// CHECK: 0 1 12 123 1234 12345 123456 1234567 12345678 123456789 9
int printf(const char *, ...);
int digits(int *a, int n) {
  int s = 0;
  for (int i = 0; i < n; i++) s = s * 10 + a[i];
  return s;
}
int uncounted(int *a) {
  int i = 0;
  while (a[i]) i++;
  return i;
}
int main() {
  int a[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 0};
  for (int n = 0; a[n] || n == 9; n++) {
    printf("%d ", digits(a, n));
    if (n == 9) break;
  }
  printf("%d\n", uncounted(a));
}
