/* Mathematics. Each function is for `double`, with `f` for `float`, and with `l` for `long double`. */
#ifndef _MATH_H
#define _MATH_H

typedef float float_t;
typedef double double_t;

#define HUGE_VAL (__builtin_huge_val())
#define HUGE_VALF (__builtin_inff())
#define HUGE_VALL ((long double)__builtin_huge_val())
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

int __fpclassify(double);
int __fpclassifyf(float);
#define fpclassify(x) (sizeof(x) == sizeof(float) ? __fpclassifyf(x) : __fpclassify(x))
#define isnormal(x) (fpclassify(x) == FP_NORMAL)
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#define signbit(x) __builtin_signbit(x)

#define isgreater(x, y) ((x) > (y))
#define isgreaterequal(x, y) ((x) >= (y))
#define isless(x, y) ((x) < (y))
#define islessequal(x, y) ((x) <= (y))
#define isunordered(x, y) (!!isnan(x) | !!isnan(y))

double sin(double); float sinf(float); long double sinl(long double);
double cos(double); float cosf(float); long double cosl(long double);
double tan(double); float tanf(float); long double tanl(long double);
double asin(double); float asinf(float); long double asinl(long double);
double acos(double); float acosf(float); long double acosl(long double);
double atan(double); float atanf(float); long double atanl(long double);
double sinh(double); float sinhf(float); long double sinhl(long double);
double cosh(double); float coshf(float); long double coshl(long double);
double tanh(double); float tanhf(float); long double tanhl(long double);
double asinh(double); float asinhf(float); long double asinhl(long double);
double acosh(double); float acoshf(float); long double acoshl(long double);
double atanh(double); float atanhf(float); long double atanhl(long double);

double exp(double); float expf(float); long double expl(long double);
double exp2(double); float exp2f(float); long double exp2l(long double);
double expm1(double); float expm1f(float); long double expm1l(long double);
double log(double); float logf(float); long double logl(long double);
double log2(double); float log2f(float); long double log2l(long double);
double log10(double); float log10f(float); long double log10l(long double);
double log1p(double); float log1pf(float); long double log1pl(long double);
double logb(double); float logbf(float); long double logbl(long double);
double sqrt(double); float sqrtf(float); long double sqrtl(long double);
double cbrt(double); float cbrtf(float); long double cbrtl(long double);
double erf(double); float erff(float); long double erfl(long double);
double erfc(double); float erfcf(float); long double erfcl(long double);
double tgamma(double); float tgammaf(float); long double tgammal(long double);
double lgamma(double); float lgammaf(float); long double lgammal(long double);

double fabs(double); float fabsf(float); long double fabsl(long double);
double floor(double); float floorf(float); long double floorl(long double);
double ceil(double); float ceilf(float); long double ceill(long double);
double trunc(double); float truncf(float); long double truncl(long double);
double round(double); float roundf(float); long double roundl(long double);
double rint(double); float rintf(float); long double rintl(long double);
double nearbyint(double); float nearbyintf(float); long double nearbyintl(long double);
long lround(double), lroundf(float), lroundl(long double);
long lrint(double), lrintf(float), lrintl(long double);
long long llround(double), llroundf(float), llroundl(long double);
long long llrint(double), llrintf(float), llrintl(long double);

double pow(double, double); float powf(float, float); long double powl(long double, long double);
double atan2(double, double); float atan2f(float, float); long double atan2l(long double, long double);
double hypot(double, double); float hypotf(float, float); long double hypotl(long double, long double);
double fmod(double, double); float fmodf(float, float); long double fmodl(long double, long double);
double remainder(double, double); float remainderf(float, float); long double remainderl(long double, long double);
double fmin(double, double); float fminf(float, float); long double fminl(long double, long double);
double fmax(double, double); float fmaxf(float, float); long double fmaxl(long double, long double);
double fdim(double, double); float fdimf(float, float); long double fdiml(long double, long double);
double copysign(double, double); float copysignf(float, float); long double copysignl(long double, long double);
double nextafter(double, double); float nextafterf(float, float); long double nextafterl(long double, long double);
double fma(double, double, double); float fmaf(float, float, float);
long double fmal(long double, long double, long double);

double frexp(double, int *); float frexpf(float, int *); long double frexpl(long double, int *);
double ldexp(double, int); float ldexpf(float, int); long double ldexpl(long double, int);
double scalbn(double, int); float scalbnf(float, int); long double scalbnl(long double, int);
double modf(double, double *); float modff(float, float *); long double modfl(long double, long double *);
int ilogb(double), ilogbf(float), ilogbl(long double);
double nan(const char *); float nanf(const char *); long double nanl(const char *);

#endif
