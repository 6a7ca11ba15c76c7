#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const texts[] = {
    "", " ", "-", "+ 1", "0", "-0", " \t42x", "-017", "08", "0x", "0xg", "0X1fz", "-0x80000000", "0b11", "zz",
    "2147483647", "2147483648", "-2147483649", "4294967295", "4294967296", "-4294967295", "-4294967296",
    "9223372036854775808", "-9223372036854775808", "18446744073709551616", "1e", "1e+", "1e+2x", ".", ".e1", "5.",
    ".5e-1", "0x.", "0x.8p", "0x1p-1074", "0x1p-1075", "0x1.8p-1074", "0x1.00000000000008p0", "0x1p1024",
    "0x1.000000000000080000000001p0", "0x1.fffffffffffff8p1023", "0x1p-149", "1e-320", "1e-400", "1e39", "1e309",
    "2.2250738585072014e-308", "9007199254740993", "0.1", "inf", "-INFINITY", "infinit", "nan", "-nan(12)", "nan(",
};

#define SHOW(format, call) \
    do { errno = 0; __typeof__(call) result = call; printf(" " format "/%d", result, errno); } while (0)
#define PARSE(format, call) do { SHOW(format, call); printf("/%d", (int)(end - text)); } while (0)
#define UNARY(name) do { SHOW("%.12g", name(x)); SHOW("%.4g", name##f(x)); } while (0)
#define BINARY(name) do { SHOW("%.12g", name(x, y)); SHOW("%.4g", name##f(x, y)); } while (0)

int main(void) {
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        const char *text = texts[i];
        char *end;
        printf("`%s` %d %ld %lld", text, atoi(text), atol(text), atoll(text));
        for (const char *base = "\1\3\13\21\45"; *base; base++) {
            PARSE("%ld", strtol(text, &end, *base - 1));
            PARSE("%lu", strtoul(text, &end, *base - 1));
            PARSE("%lld", strtoll(text, &end, *base - 1));
            PARSE("%" PRIuMAX, strtoumax(text, &end, *base - 1));
        }
        PARSE("%a", strtod(text, &end));
        PARSE("%a", strtof(text, &end));
        printf(" %g\n", atof(text));
    }

    static const volatile double values[] = {0, -0.0, 0.375, -1, 2.5, -7.25, 800, -800, 1e-40, INFINITY};
    for (int i = 0; i < 10; i++) {
        double x = values[i], whole;
        int exponent;
        printf("%g:", x);
#if defined __x86_64__
        /* x86 makes negative NaNs. */
        if (x < 1 || isinf(x)) continue;
#else
        UNARY(asin); UNARY(acos); UNARY(atanh);
#endif
        UNARY(sin); UNARY(cos); UNARY(tan); UNARY(atan); UNARY(sinh); UNARY(cosh); UNARY(tanh); UNARY(asinh);
        puts("");
        UNARY(acosh); UNARY(exp); UNARY(exp2); UNARY(expm1); UNARY(log); UNARY(log2); UNARY(log10); UNARY(log1p);
        puts("");
        UNARY(logb); UNARY(sqrt); UNARY(cbrt); UNARY(erf); UNARY(erfc); UNARY(tgamma); UNARY(lgamma); UNARY(fabs);
        puts("");
        UNARY(floor); UNARY(ceil); UNARY(trunc); UNARY(round); UNARY(rint); UNARY(nearbyint);
        if (isfinite(x)) printf(" %ld %ld %lld %lld", lround(x), lrintf(x), llroundf(x), llrint(x));
        if (isnormal(x)) printf(" %d", ilogb(x));
        SHOW("%a", frexp(x, &exponent)); SHOW("%a", modf(x, &whole)); SHOW("%a", ldexp(x, -1070));
        printf(" %d %a %d %d\n", exponent, whole, fpclassify(x), fpclassify((float)x));
        for (int j = 0; j < 6; j++) {
            double y = values[j];
#if defined __x86_64__
            if (y == 0) continue;
#endif
            BINARY(pow); BINARY(atan2); BINARY(hypot); BINARY(fmod); BINARY(remainder); BINARY(fdim); BINARY(copysign);
            if (x != y) printf(" %g %g %a", fmin(x, y), fmaxf(x, y), nextafterf(x, y));
            printf(" %a\n", fma(x, y, 0.1));
        }
    }

    for (unsigned seed = 0; seed < 5; seed++) {
        for (int i = 0; i < 40; i++) printf("%d ", rand());
        srand(seed * 1234567891u);
    }
    volatile int negative = -7;
    div_t small = div(negative, 2);
    printf("%d %d %d %ld %lld\n", small.quot, small.rem, abs(negative), labs(negative), llabs(negative));
#if __SIZEOF_POINTER__ == 4
    lldiv_t large = lldiv(negative * 10000000000, 3);
    printf("%lld %lld %ld %Lg\n", large.quot, large.rem, ldiv(negative, 4).rem, powl(strtold("1.5", NULL), negative));
#endif
}
