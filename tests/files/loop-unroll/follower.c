// A variable that copies the counter is no counter, whether it comes before that among the phis or after.
// RUN: run --passes mem2reg,instcombine,simplifycfg,loop-rotate,loop-unroll --verify-each
// CHECK: 31160 31160 83648 83648
// RUN: run --verify-each --disable-pass inline
// CHECK: 31160 31160 83648 83648
int printf(const char *, ...);
int after_step(int n, int k) {
  int last = k, s = 0, i = 0;
  while (i < n) s = s * 3 + last, last = ++i;
  return s;
}
int after_step_declared_late(int n, int k) {
  int i = 0, s = 0, last = k;
  while (i < n) s = s * 3 + last, last = ++i;
  return s;
}
int before_step(int n, int k) {
  int last = k, s = 0, i = 0;
  do s = s * 3 + last, last = i;
  while (i++ < n);
  return s;
}
int before_step_declared_late(int n, int k) {
  int i = 0, s = 0, last = k;
  do s = s * 3 + last, last = i;
  while (i++ < n);
  return s;
}
int main() {
  printf("%d %d ", after_step(9, 4), after_step_declared_late(9, 4));
  printf("%d %d\n", before_step(9, 4), before_step_declared_late(9, 4));
}
