// Each division by a constant must agree with the same division by a variable, on the dividends where rounding bites.
// RUN: run --after legalize-ops
// CHECK: 0 wrong of 43008
// RUN: run --after end
// CHECK: 0 wrong of 43008
// RUN: run --after end --cpu cortex-a9
// CHECK: 0 wrong of 43008
#include <stdio.h>

typedef unsigned long long u64;
int wrong, tried;

#define BY(T, c) do { \
    volatile T d = (T)(c); \
    T x = (T)edge(i, (T)(c), sizeof(T)); \
    wrong += x / (T)(c) != x / d; \
    wrong += x % (T)(c) != x % d; \
    wrong += (x % (T)(c) == 0) != (x % d == 0); \
    tried += 3; \
} while (0)

#define ALL(T) \
    BY(T, 1); BY(T, 2); BY(T, 3); BY(T, 7); BY(T, 10); BY(T, 14); BY(T, 4096); BY(T, 1000000007); \
    BY(T, 0x7fffffff); BY(T, 0x80000000u); BY(T, 0x100000003); BY(T, -2); BY(T, -7); BY(T, 1ull << (8 * sizeof(T) - 1))

/* Within 2 of 0 or of either end of a range, or of the multiple of `d` nearest to those; or scattered. */
u64 edge(int i, u64 d, int bytes) {
    u64 all = ~0ull >> (64 - 8 * bytes), half = all / 2, near = i % 4 - 2;
    u64 size = (long long)d < 0 ? -d : d;
    u64 anchors[] = {0, d, -d, half, all / size * size, half / size * size, -(half / size * size), half + 2};
    return i < 32 ? anchors[i / 4] + near : i * 0x9e3779b97f4a7c15 >> i % 3 * 20;
}

int main(void) {
    for (int i = 0; i < 256; i++) {
        ALL(int);
        ALL(unsigned);
        ALL(long long);
        ALL(u64);
    }
    printf("%d wrong of %d\n", wrong, tried);
    return 0;
}
