// Five thousand frames of `is_odd` would take 10 GB.
// RUN: run --passes mem2reg --after end
// CHECK: 1 0 20000
// RUN: run --passes mem2reg --after tail-calls
// CHECK: 1 0 20000
// RUN: compile --passes mem2reg
// CHECK: is_even:
// CHECK-NOT: push
// CHECK: b is_odd
// CHECK: count:
// CHECK: bx {{r\d|ip}}
// CHECK: report:
// CHECK: b printf
// RUN: compile -O0
// CHECK: bl is_odd
#include <stdio.h>

int is_odd(int n);
int is_even(int n) { return n == 0 ? 1 : is_odd(n - 1); }
int is_odd(int n) {
  volatile int room[500000];
  room[0] = n;
  return n == 0 ? 0 : is_even(n - 1);
}

typedef int Step(int, int);
Step *next;
int count(int n, int sum) { return n ? next(n - 1, sum + 2) : sum; }

void report(int a, int b, int c) { printf("%d %d %d\n", a, b, c); }

int main(void) {
  next = count;
  report(is_even(10000), is_odd(10), count(10000, 0));
  return 0;
}
