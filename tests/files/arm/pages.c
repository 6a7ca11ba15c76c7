// `filler` takes 1,004 of a page's 1,024 words, so the boundary would fall within the loop of `sum`.
// RUN: compile --passes mem2reg
// CHECK: .p2align 12
// CHECK-NOT: .space
// CHECK: .size filler
// CHECK-NEXT: .space 80
// CHECK: sum:
#define TEN(x) x x x x x x x x x x

void filler(volatile int *p, int x) { TEN(TEN(TEN(*p = x;))) *p = x; *p = x; *p = x; }

void sum(volatile int *p, int n) {
  while (n--) { TEN(*p += n;) }
}
