// RUN: run --after isel
// CHECK: -42949672928 18446744065119617026 -63 -70 -4 7.5
// RUN: run --after end
// CHECK: -42949672928 18446744065119617026 -63 -70 -4 7.5
// RUN: compile --passes mem2reg
#include <stdio.h>

long long signed_sum(long long s, int a, int b) { // CHECK: signed_sum:
    return s + (long long)a * b;                  // CHECK-NEXT: smlal r0, r1, r2, r3
}

unsigned long long unsigned_sum(unsigned long long s, unsigned a, unsigned b) { // CHECK: unsigned_sum:
    return s + (unsigned long long)a * b;                                       // CHECK-NEXT: umlal r0, r1, r2, r3
}

int times_nine(int x) { // CHECK: times_nine:
    return x * 9;       // CHECK-NEXT: add r0, r0, r0, lsl #3
}

int times_fourteen(int x) { // CHECK: times_fourteen:
    return x * 14;          // CHECK-NEXT: rsb {{r.}}, r0, r0, lsl #3
}                           // CHECK-NEXT: lsl r0, {{r.}}, #1

int by_seven(int x) { // CHECK: by_seven:
    return x / 7;     // CHECK: smmla
}

float rounded_twice(float s, float a, float b) { // CHECK: rounded_twice:
    return s + a * b;                            // CHECK-NEXT: vmla.f32 s0, s1, s2
}

int main(void) {
    printf("%lld %llu ", signed_sum(12, -20, 2147483647), unsigned_sum(1, -1, -1));
    printf("%d %d %d %g\n", times_nine(-7), times_fourteen(-5), by_seven(-34), rounded_twice(1.5, 2, 3));
    return 0;
}
