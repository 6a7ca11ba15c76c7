/* What tree-sitter's grammar would reject or misread. */
#include "check.h"

typedef int T, *P, F(int);
typedef struct node { struct node *next; T T; } node;
union __attribute__((packed)) U { char c; int i; } __attribute__((unused));
static counter;
twice(n) { return 2 * n; }
char *old(a, s, f) char a, *s; float f; { return s + a + (int) f; }
int hidden(int T) { return (T) - 1 * 2; }
int parenthesised(int (a), int (b[2]), int (c)(int), int (T)) ;
int (*choose(int T))(int) { return T ? hidden : 0; }
F hidden;
int renamed(int) __asm__("abs");
inline int only_inline(void) { return 4; }
static inline int never_emitted(void) { extern int missing(void); return missing(); }

int main(void) {
    T a = 6, b = 2, *p = &a;
    CHECK((T) - a * b == -12 && (T) *p == 6 && sizeof (T) * 2 == 8 && sizeof (T){1} == 4);
    { T T = 3; T * b; CHECK((T) - b * 2 == -1 && sizeof(T) == 4); }
    { enum { T = 9 }; CHECK((T) & 1); }
    for (char T = 0; T < 1; T++) CHECK(sizeof(T) == 1);
    T * q = p;
    unsigned P = 1;
    *(T *) q = 7, *q++ += P;
    CHECK(a == 8 && (--q)[b, 0] == 8 && 0[q] == 8);
    node n = { &n, T: 5 };
    CHECK(n.next->next->T++ == 5 && -n.T-- == -6 && __builtin_offsetof(node, T) == 4);
    CHECK(twice(4) == 8 && *old(1, "abc", 1.5) == 'c' && choose(1)(5) == 3 && renamed(-2) == 2 && only_inline() == 4);
    switch (a) case 8: counter++;
    switch (a) if (0) case 8: counter++; else counter = 100;
    goto T;
T:  int after_label = __extension__ 1;
    { goto end; end: }
    typeof(a) c = ({ int t = b; t * t; }), d = 0 ?: c++ ?: 9;
    _Generic(a, int: a) = 0;
    __auto_type e = &c;
    CHECK(counter == 2 && after_label && *e == 5 && d == 4 && sizeof(union U) == 4 && _Alignof(union U) == 1);
    CHECK(sizeof __func__ == 5 && sizeof L"a" "é" == 12 && u"😀"[1] == 0xde00 && U'\u00e9' == 0xe9 && 'ab' == 0x6162);
    return 0;
}
