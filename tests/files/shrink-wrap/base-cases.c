// RUN: compile --passes mem2reg,instcombine,simplifycfg
// CHECK: fib:
// CHECK-NEXT: cmp r0, #2
// CHECK-NEXT: bxlt lr
// CHECK: push
// CHECK: choose:
// CHECK-NOT: push
// CHECK: bx{{(eq)?}} lr
// CHECK: sum:
// CHECK-NOT: push
// CHECK: bx{{(eq)?}} lr
// CHECK: late:
// CHECK-NEXT: push
// RUN: run --passes mem2reg,instcombine,simplifycfg --after shrink-wrap
// CHECK: 55 252 6 1.5 57
// RUN: run --passes mem2reg,instcombine,simplifycfg --after end
// CHECK: 55 252 6 1.5 57
#include <stdio.h>

int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

int choose(int n, int k) {
  if (k == 0 || k == n) return 1;
  return choose(n - 1, k - 1) + choose(n - 1, k);
}

// The loaded value lives across the call, but the test needs it first.
int sum(int *p) {
  int first = *p;
  if (first == 0) return 0;
  return sum(p + 1) + first;
}

float halve(float x, int a, int b, int c, int d, int n) {
  if (x < 1) return x;
  return halve(x / 2, a, b, c, d, n + 1) + x * (n - a);
}

int late(int n) {
  int x = fib(n);
  if (x < 2) return 1;
  return fib(3) + x;
}

int main(void) {
  int list[] = {1, 2, 3, 0};
  printf("%d %d %d %.1f %d\n", fib(10), choose(10, 5), sum(list), halve(1, 0, 0, 0, 0, 1), late(10));
  return 0;
}
