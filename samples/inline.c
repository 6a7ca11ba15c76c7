// inline copies clamp into main, and globaldce then erases it.
#include <stdio.h>

static int clamp(int x, int low, int high) {
  if (x < low) return low;
  return x > high ? high : x;
}

int main(void) {
  int sum = 0;
  for (int i = 0; i < 100; i++) sum += clamp(i, 10, 90);
  printf("%d\n", sum);
  return 0;
}
