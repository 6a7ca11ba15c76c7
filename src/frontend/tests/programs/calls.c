/* Structs by value, variable arguments, and calls without a prototype. */
#include "check.h"

typedef struct { char c[3]; } tiny;
typedef struct { char c; long long n; } paired;
typedef struct { float x, y; } flat;
typedef struct { flat a; union { float b[2], c; }; } nested;
typedef struct { int n[20]; } large;
typedef struct {} empty;

tiny next(tiny t) { t.c[2]++; return t; }
paired add(int n, empty none, paired p) { return (paired){ p.c, p.n + n }; }
nested join(float x, flat f) { return (nested){ f, {{ x, x }} }; }
large change(large l) { l.n[19]++; return l; }
int later();

double sum(const char *kinds, ...) {
    __builtin_va_list list, copy;
    double total = 0;
    __builtin_va_start(list, kinds);
    __builtin_va_copy(copy, list);
    for (; *kinds; kinds++) switch (*kinds) {
        case 'i': total += __builtin_va_arg(copy, int); break;
        case 'd': total += __builtin_va_arg(copy, double); break;
        case 't': total += __builtin_va_arg(copy, tiny).c[2]; break;
        case 'p': total += __builtin_va_arg(copy, paired).n; break;
        case 'f': total += __builtin_va_arg(copy, flat).y; break;
        case 'l': total += __builtin_va_arg(copy, large).n[19]; break;
    }
    __builtin_va_end(copy);
    __builtin_va_end(list);
    return total;
}

int main(void) {
    tiny t = {{ 1, 2, 3 }}, u;
    paired p = add(1, (empty){}, (paired){ 1, 9 });
    flat f = { 1, 2 };
    large l = { .n[19] = 5 };
    CHECK(next(next(t)).c[2] == 5 && t.c[2] == 3 && p.n == 10 && join(3, f).a.y == 2 && join(3, f).b[1] == 3);
    CHECK(change(l).n[19] == 6 && l.n[19] == 5 && (p.c ? u = t : next(t)).c[2] == 3 && u.c[0] == 1);
    CHECK(sum("dtpifl", 0.5f, t, p, (char) 100, f, l) == 120.5);
    void (*erased)(void) = (void (*)(void)) next;
    CHECK(later((char) 2, 1.5f) == 3 && ((tiny (*)(tiny)) erased)(t).c[2] == 4 && (***later)(4, 0.5) == 2);
    return 0;
}

int later(int n, double factor) { return n * factor; }
