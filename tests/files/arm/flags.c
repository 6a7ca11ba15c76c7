// RUN: run --after peephole-opt
// CHECK: 5 9 9 7 1 0 1 0 1 0 29
// RUN: run --after end
// CHECK: 5 9 9 7 1 0 1 0 1 0 29
// RUN: compile --passes mem2reg,instcombine
#include <stdio.h>

/* The difference may overflow, so only N can be trusted. */
int negative(unsigned a, unsigned b, int *p) { // CHECK: negative:
    int d = a - b;                             // CHECK: subs
    *p = d;                                    // CHECK-NOT: cmp
    if (d < 0) return *p = 5;                  // CHECK: {{mi|pl}}
    return 9;
}

int positive(unsigned a, unsigned b, int *p) { // CHECK: positive:
    int d = a - b;                             // CHECK-NOT: subs
    if (d > 0) return *p = 7;                  // CHECK: cmp {{r.}}, #0
    return 9;
}

int is_less(long long a, long long b) { // CHECK: is_less:
    return a < b;                       // CHECK: cmp r0, r2
}                                       // CHECK-NEXT: sbcs {{.*}}, r1, r3

int has_bit(int x, int *p) {   // CHECK: has_bit:
    if (x & 64) return *p = 1; // CHECK: tst r0, #64
    return 0;
}

int leaves_one(int x) { // CHECK: leaves_one:
    return x % 2 == 1;  // CHECK: and {{r.}}, r0, #-2147483647
}

int shifted(int x, int y, int n) { // CHECK: shifted:
    return x + (y << n);           // CHECK-NEXT: add r0, r0, r1, lsl r2
}

int main(void) {
    int n;
    printf("%d %d ", negative(0x7fffffff, -1, &n), negative(0x80000000, 1, &n));
    printf("%d %d ", positive(0x7fffffff, -1, &n), positive(0x80000000, 1, &n));
    printf("%d %d ", is_less(-1, 0xffffffff), is_less(0x180000000, 0x100000001));
    printf("%d %d %d %d %d\n", has_bit(-1, &n), has_bit(63, &n), leaves_one(3), leaves_one(-3), shifted(5, 3, 3));
    return 0;
}
