// RUN: run --passes mem2reg,instcombine --after if-converter
// CHECK: 18 111 3 0
// RUN: run --passes mem2reg,instcombine --after end
// CHECK: 18 111 3 0
#include <stdio.h>

// The load must not happen when the pointer is null.
int or_default(int *p, int x) {
  if (p) x = *p;
  return x;
}

int collatz(int n) {
  int steps = 0;
  for (; n != 1; steps++)
    if (n & 1) n = 3 * n + 1;
    else n >>= 1;
  return steps;
}

// No compare with NaN holds, and its negation is not the opposite compare.
int below(float x, float y) {
  int count = 0;
  if (x < y) count += 1;
  if (x <= y) count += 2;
  return count;
}

int main(void) {
  int seven = 7;
  float zero = 0;
  printf("%d %d ", or_default(&seven, 1) + or_default(0, 11), collatz(27));
  printf("%d %d\n", below(1, 2), below(zero / zero, 2));
  return 0;
}
