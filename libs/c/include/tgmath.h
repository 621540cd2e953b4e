#ifndef _TGMATH_H
#define _TGMATH_H

#include <complex.h>
#include <math.h>

#ifndef __cplusplus

/* A number of the type that an argument counts as. An integer counts as a double. */
#define __TYPE(x) \
    __extension__ _Generic((x), float: 0.0f, long double: 0.0L, float _Complex: (float _Complex)0, \
        double _Complex: (double _Complex)0, long double _Complex: (long double _Complex)0, \
        default: 0.0)

/* These choose a function by the type of x. */
#define __ANY(x, real, cplx) \
    __extension__ _Generic((x), float: real##f, long double: real##l, float _Complex: cplx##f, \
        double _Complex: cplx, long double _Complex: cplx##l, default: real)
#define __ONLY(x, name) __ANY(x, name, name)

#define acos(x) __ANY(x, acos, cacos)(x)
#define asin(x) __ANY(x, asin, casin)(x)
#define atan(x) __ANY(x, atan, catan)(x)
#define acosh(x) __ANY(x, acosh, cacosh)(x)
#define asinh(x) __ANY(x, asinh, casinh)(x)
#define atanh(x) __ANY(x, atanh, catanh)(x)
#define cos(x) __ANY(x, cos, ccos)(x)
#define sin(x) __ANY(x, sin, csin)(x)
#define tan(x) __ANY(x, tan, ctan)(x)
#define cosh(x) __ANY(x, cosh, ccosh)(x)
#define sinh(x) __ANY(x, sinh, csinh)(x)
#define tanh(x) __ANY(x, tanh, ctanh)(x)
#define exp(x) __ANY(x, exp, cexp)(x)
#define log(x) __ANY(x, log, clog)(x)
#define sqrt(x) __ANY(x, sqrt, csqrt)(x)
#define fabs(x) __ANY(x, fabs, cabs)(x)
#define pow(x, y) __ANY(__TYPE(x) + __TYPE(y), pow, cpow)(x, y)

#define cbrt(x) __ONLY(x, cbrt)(x)
#define ceil(x) __ONLY(x, ceil)(x)
#define erf(x) __ONLY(x, erf)(x)
#define erfc(x) __ONLY(x, erfc)(x)
#define exp2(x) __ONLY(x, exp2)(x)
#define expm1(x) __ONLY(x, expm1)(x)
#define floor(x) __ONLY(x, floor)(x)
#define ilogb(x) __ONLY(x, ilogb)(x)
#define lgamma(x) __ONLY(x, lgamma)(x)
#define llrint(x) __ONLY(x, llrint)(x)
#define llround(x) __ONLY(x, llround)(x)
#define log10(x) __ONLY(x, log10)(x)
#define log1p(x) __ONLY(x, log1p)(x)
#define log2(x) __ONLY(x, log2)(x)
#define logb(x) __ONLY(x, logb)(x)
#define lrint(x) __ONLY(x, lrint)(x)
#define lround(x) __ONLY(x, lround)(x)
#define nearbyint(x) __ONLY(x, nearbyint)(x)
#define rint(x) __ONLY(x, rint)(x)
#define round(x) __ONLY(x, round)(x)
#define tgamma(x) __ONLY(x, tgamma)(x)
#define trunc(x) __ONLY(x, trunc)(x)
#define carg(x) __ONLY(x, carg)(x)
#define cimag(x) __ONLY(x, cimag)(x)
#define conj(x) __ONLY(x, conj)(x)
#define cproj(x) __ONLY(x, cproj)(x)
#define creal(x) __ONLY(x, creal)(x)

#define frexp(x, y) __ONLY(x, frexp)(x, y)
#define ldexp(x, y) __ONLY(x, ldexp)(x, y)
#define nexttoward(x, y) __ONLY(x, nexttoward)(x, y)
#define scalbn(x, y) __ONLY(x, scalbn)(x, y)
#define scalbln(x, y) __ONLY(x, scalbln)(x, y)
#define atan2(x, y) __ONLY(__TYPE(x) + __TYPE(y), atan2)(x, y)
#define copysign(x, y) __ONLY(__TYPE(x) + __TYPE(y), copysign)(x, y)
#define fdim(x, y) __ONLY(__TYPE(x) + __TYPE(y), fdim)(x, y)
#define fmax(x, y) __ONLY(__TYPE(x) + __TYPE(y), fmax)(x, y)
#define fmin(x, y) __ONLY(__TYPE(x) + __TYPE(y), fmin)(x, y)
#define fmod(x, y) __ONLY(__TYPE(x) + __TYPE(y), fmod)(x, y)
#define hypot(x, y) __ONLY(__TYPE(x) + __TYPE(y), hypot)(x, y)
#define nextafter(x, y) __ONLY(__TYPE(x) + __TYPE(y), nextafter)(x, y)
#define remainder(x, y) __ONLY(__TYPE(x) + __TYPE(y), remainder)(x, y)
#define remquo(x, y, quotient) __ONLY(__TYPE(x) + __TYPE(y), remquo)(x, y, quotient)
#define fma(x, y, z) __ONLY(__TYPE(x) + __TYPE(y) + __TYPE(z), fma)(x, y, z)

#endif

#endif
