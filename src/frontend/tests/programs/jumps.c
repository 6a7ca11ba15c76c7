/* Labels in dead code, switches, and the room of variable-length arrays. */
#include "check.h"

int duff(int count) {
    int sum = 0, rounds = (count + 2) / 3;
    switch (count % 3) {
    case 0: do { sum++;
    case 2:      sum++;
    case 1:      sum++; } while (--rounds);
    }
    return sum;
}

int classify(long long n) {
    switch (n) {
        int skipped;
    case -5 ... 5: case 7: skipped = 1; return skipped;
    default: return 0;
    case 1000 ... 1LL << 40: return 2;
    }
}

int into_dead_code(int n) {
    goto inside;
    while (n < 5) {
        int step;
        if (0) { inside: n += 2; } else n++;
        step = 0;
    }
    return n + ({ if (n > 9) return -1; 0; });
}

int corner(int rows, int columns, int matrix[rows][columns]) { return matrix[rows - 1][columns - 1] + sizeof *matrix; }

int main(void) {
    CHECK(duff(7) == 7 && duff(9) == 9 && into_dead_code(0) == 5 && into_dead_code(9) == -1);
    CHECK(classify(-5) == 1 && classify(7) == 1 && classify(6) == 0 && classify(1LL << 33) == 2 && classify(-9) == 0);
    int n = 2, round = 0;
    typedef int row[++n];
    row matrix[n++], *last = matrix + 2;
    (*last)[2] = 9;
    CHECK(sizeof matrix == 36 && last - matrix == 2 && corner(3, 3, matrix) == 21 && sizeof(char[n++]) == 4 && n == 5);
    char *first = 0;
again:
    for (int inner = 0; inner < 3; inner++) {
        char room[n * 100];
        first = first ?: room;
        CHECK(first == room);
        switch (inner) { case 0: continue; case 1: break; }
        if (inner == 2 && round++ < 2) goto again;
    }
    char *taken = __builtin_alloca(n);
    taken[4] = 1;
    if (!taken[4]) __builtin_unreachable();
    return 0;
}
