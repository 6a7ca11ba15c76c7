#include <stdio.h>

double scale;
int table[4];

__attribute__((noinline)) long long wide(int a, int b) { return (long long)a * b; }

__attribute__((noinline)) int twice(int x) { return x << 1; }

__attribute__((noinline)) void reset(double *to) { *to = 0.1; }

int main(void) {
    int n = getint(), sum = 0;
    for (int i = 0; i < n; i++) {
        int unused = sum / 7, next = i + 1;
        sum = sum + i * 8 + (i + 1) * 3;
        if (next > 2)
            table[i & 3] = twice(sum);
    }
    reset(&scale);
    printf("%d %d %lld %.17g\n", sum, table[3], wide(n - 100005, 100000), scale);
    return 0;
}
