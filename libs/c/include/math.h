#ifndef _MATH_H
#define _MATH_H

#include <sys/cdefs.h>

__BEGIN_DECLS

typedef float float_t;
typedef double double_t;

#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define HUGE_VALL __builtin_huge_vall()
#ifndef INFINITY
#define INFINITY __builtin_inff()
#endif
#ifndef NAN
#define NAN __builtin_nanf("")
#endif

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
/* The functions set errno, but with this flag the compiler may leave out a call that would. */
#ifdef __NO_MATH_ERRNO__
#define math_errhandling MATH_ERREXCEPT
#else
#define math_errhandling (MATH_ERRNO | MATH_ERREXCEPT)
#endif
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN FP_ILOGB0

#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf_sign(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)

/* Each of these declares a function in its three precisions. */
#define __UNARY(name) double name(double); float name##f(float); long double name##l(long double);
#define __BINARY(name) \
    double name(double, double); float name##f(float, float); \
    long double name##l(long double, long double);
#define __TAKING(name, type) \
    double name(double, type); float name##f(float, type); long double name##l(long double, type);
#define __GIVING(name, type) type name(double); type name##f(float); type name##l(long double);

__UNARY(sin) __UNARY(cos) __UNARY(tan) __UNARY(asin) __UNARY(acos) __UNARY(atan) __UNARY(sinh)
__UNARY(cosh) __UNARY(tanh) __UNARY(asinh) __UNARY(acosh) __UNARY(atanh) __UNARY(exp) __UNARY(exp2)
__UNARY(expm1) __UNARY(log) __UNARY(log2) __UNARY(log10) __UNARY(log1p) __UNARY(logb) __UNARY(sqrt)
__UNARY(cbrt) __UNARY(erf) __UNARY(erfc) __UNARY(lgamma) __UNARY(tgamma) __UNARY(fabs)
__UNARY(floor) __UNARY(ceil) __UNARY(trunc) __UNARY(round) __UNARY(rint) __UNARY(nearbyint)
__BINARY(atan2) __BINARY(pow) __BINARY(hypot) __BINARY(fmod) __BINARY(remainder) __BINARY(copysign)
__BINARY(fdim) __BINARY(fmax) __BINARY(fmin) __BINARY(nextafter)
__TAKING(ldexp, int) __TAKING(scalbn, int) __TAKING(scalbln, long) __TAKING(frexp, int *)
__TAKING(nexttoward, long double)
__GIVING(ilogb, int) __GIVING(lround, long) __GIVING(llround, long long) __GIVING(lrint, long)
__GIVING(llrint, long long)

double fma(double, double, double);
float fmaf(float, float, float);
long double fmal(long double, long double, long double);
double remquo(double, double, int *);
float remquof(float, float, int *);
long double remquol(long double, long double, int *);
double nan(const char *);
float nanf(const char *);
long double nanl(const char *);
double modf(double, double *);
float modff(float, float *);
long double modfl(long double, long double *);

#ifdef _GNU_SOURCE
__UNARY(exp10)
void sincos(double, double *, double *);
void sincosf(float, float *, float *);
void sincosl(long double, long double *, long double *);
#endif

#undef __UNARY
#undef __BINARY
#undef __TAKING
#undef __GIVING

__END_DECLS

#endif
