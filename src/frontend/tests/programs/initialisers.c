/* Each initialiser is tried on a global and on a local. */
#include "check.h"

struct point { int x, y; };
struct shape { char name[4]; struct point at[2]; union { int i; char c[8]; struct { short p, q; }; }; unsigned b : 3, d : 9; };
int array[], scalar;
int f(void) { return 7; }

#define BOTH(declarator, test, ...) \
    { static declarator = __VA_ARGS__; CHECK(test); } \
    { declarator = __VA_ARGS__; CHECK(test); }

struct flexible { char n; short rest[]; } flexible = { 1, {2, 3} };
struct text { int n; char rest[]; } text = { 1, "abcd" };
struct point *literal = &(struct point){ .y = 2 }, copied = (struct point){ 3, 4 };
void *self = &self;
int array[3] = { [2] = 5 };

int main(void) {
    BOTH(int v[], sizeof v == 24 && v[1] == 7 && v[2] == 2 && v[5] == 9, { [4] = 8, 9, [0 ... 2] = 2, [1] = 7 })
    BOTH(struct shape v, v.at[1].x == 3 && v.at[1].y == 0 && v.name[1] == 'b', { "ab", 1, 2, 3 })
    BOTH(struct shape v, v.at[1].x == 6 && v.i == 8 && v.b == 1 && v.d == 300, { .at[0].y = 5, 6, 7, 8, 9, 300 })
    BOTH(struct shape v, v.at[0].x == 1 && v.at[0].y == 0, { .at[0].y = 5, .at[0] = { 1 } })
    BOTH(struct shape v, v.p == 0 && v.q == 2 && v.c[7] == 0 && v.b == 3, { .c = "1234567", .q = 2, 3 })
    BOTH(struct shape v[2], v[1].d == 4 && v[1].at[1].y == 0 && v[0].d == 4, { [0 ... 1].d = 4 })
    BOTH(struct point v[], sizeof v == 16 && v[1].x == 5, { (struct point){ 1, 2 }, 5 })
    BOTH(char *v[], v[0][0] == 'c' && !v[1] && v[2] == (char *) 8, { "abc" + 2, 0, (char *) 8 })
    BOTH(int v, v, { &scalar != 0 })
    BOTH(int *v, *v == 5, { &array[3] - 1 })
    BOTH(unsigned v[2], v[0] == (unsigned) &scalar + 1 && v[1] == 4, { (unsigned) &scalar + 1, (int) &((struct point *) 0)->y })
    BOTH(struct { int (*call)(void); } v, v.call() == 7, { f })
    BOTH(unsigned v[], sizeof v == 12 && v[1] == 0x4e2d, L"a中")
    CHECK(flexible.rest[1] == 3 && text.rest[4] == 0 && literal->y == 2 && copied.y == 4 && self == &self);
    int calls = 0, once[3] = { [0 ... 2] = ++calls };
    const int constant = 3, *address = &constant, number = (int) &scalar;
    CHECK(calls == 1 && once[2] == 1 && *address == 3 && (int *) number == &scalar);
    for (int round = 0; round < 2; round++) CHECK((int[2]){ round }[1]++ == 0);
    return 0;
}
