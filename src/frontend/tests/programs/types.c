/* Sizes, layout and conversions. */
#include "check.h"
#define OFFSET __builtin_offsetof

struct bits { char a; int b : 3, : 0, c : 30; unsigned d : 4; long long e : 40; _Bool f : 1; };
struct unnamed { char a; long long : 1; char b; };
struct __attribute__((packed)) tight { char a; int b : 12, c : 20; short d; char : 3; long long e : 50; };
struct __attribute__((packed)) zero_width { char a; int : 0; char b; };
#pragma pack(2)
struct two { char a; double b; char c; int d : 30; };
struct __attribute__((packed)) both { char a; int b : 3; };
#pragma pack()
struct wide { char a; _Alignas(16) char b; short c __attribute__((aligned(8))); };
typedef int loose __attribute__((aligned(1)));
struct holder { char a; loose b; struct {} none; union { short s; struct { char x, y; }; }; double rest[]; };
enum up { ONE = 1 };
enum down { MINUS = -1 };
enum big { BIG = 1LL << 40 };
enum __attribute__((packed)) small { SMALL = 200 };

_Static_assert(sizeof(struct bits) == 16 && sizeof(struct unnamed) == 8 && OFFSET(struct unnamed, b) == 2, "");
_Static_assert(sizeof(struct tight) == 14 && sizeof(struct zero_width) == 8 && sizeof(struct two) == 16, "");
_Static_assert(sizeof(struct wide) == 32 && OFFSET(struct wide, c) == 24 && OFFSET(struct holder, y) == 7, "");
_Static_assert(sizeof(struct holder) == 8 && sizeof(enum big) == 8 && sizeof(enum small) == 1, "");
_Static_assert(_Alignof(struct both) == 2, "");
_Static_assert((enum up) -1 > 0 && (enum down) -1 < 0 && (char) -1 > 0 && HAS_TYPE(ONE, int), "");
_Static_assert(HAS_TYPE(1L + 1u, unsigned long) && HAS_TYPE(1.0L * 2, long double) && HAS_TYPE("", char *), "");
_Static_assert(HAS_TYPE(1 ? (const int *) 0 : (void *) 1, const void *) && HAS_TYPE(1 ? (int *) 0 : (void *) 0, int *), "");

int main(void) {
    struct bits b = { 1, -2, 5, 15, -7, 3 };
    CHECK(b.b == -2 && b.c == 5 && b.d - 16 < 0 && b.e == -7 && b.f == 1);
    CHECK((b.b = 7) == -1 && b.d++ == 15 && b.d == 0 && (b.d -= 1) == 15 && (b.d /= -1) == 1 && b.a == 1);
    static struct tight t = { 1, -3, 77777, 4, -5 };
    struct tight u = t;
    u.c += 1, u.d--, u.e *= 1LL << 40;
    CHECK(u.a == 1 && u.b == -3 && u.c == 77778 && u.d == 3 && u.e == -5 * (1LL << 40));
    struct two w = { 1, 2.5, 3, -4 };
    CHECK(w.b * w.d == -10);
    _Bool truth = 0.5, from_pointer = &w;
    CHECK(truth + from_pointer == 2 && (truth += 255) == 1 && !--truth && --truth);
    volatile unsigned long long large = -1;
    CHECK(large >> 63 == 1 && (float) large > 1e19 && (signed char) large == -1);
    int a[2][3] = {{1, 2, 3}, {4, 5, 6}}, (*row)[3] = a;
    CHECK(**++row == 4 && row - a == 1 && &a[1][2] - *a == 5 && (void *) a + 12 == row && row > a);
    union number { int i; float f; };
    CHECK(((union number) 1.0f).i == 0x3f800000);
    unsigned char small;
    long long product;
    CHECK(__builtin_add_overflow(200, b.a + 99, &small) && small == 44 && !__builtin_mul_overflow(b.b, 3, &product));
    CHECK(__builtin_clz(b.a) == 31 && __builtin_popcountll(large) == 64 && __builtin_bswap16(b.a) == 256);
    CHECK(__builtin_isnan(w.b * __builtin_nan("")) && __builtin_isinf(w.b / 0) && __builtin_signbit(-w.b * 0));
    return 0;
}
