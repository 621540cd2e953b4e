#ifndef _COMPLEX_H
#define _COMPLEX_H

#include <sys/cdefs.h>

__BEGIN_DECLS

#ifndef __cplusplus
#define complex _Complex
#endif
#define _Complex_I (__extension__ 1.0iF)
#define I _Complex_I

#define __CMPLX(type, x, y) (__extension__ __builtin_complex((type)(x), (type)(y)))
#define CMPLX(x, y) __CMPLX(double, x, y)
#define CMPLXF(x, y) __CMPLX(float, x, y)
#define CMPLXL(x, y) __CMPLX(long double, x, y)

/* Each of these declares a function in its three precisions. */
#define __REAL(name) \
    double name(double _Complex); float name##f(float _Complex); \
    long double name##l(long double _Complex);
#define __COMPLEX(name) \
    double _Complex name(double _Complex); float _Complex name##f(float _Complex); \
    long double _Complex name##l(long double _Complex);

__REAL(creal) __REAL(cimag) __REAL(cabs) __REAL(carg)
__COMPLEX(conj) __COMPLEX(cproj) __COMPLEX(csqrt) __COMPLEX(cexp) __COMPLEX(clog)
__COMPLEX(csin) __COMPLEX(ccos) __COMPLEX(ctan) __COMPLEX(casin) __COMPLEX(cacos) __COMPLEX(catan)
__COMPLEX(csinh) __COMPLEX(ccosh) __COMPLEX(ctanh) __COMPLEX(casinh) __COMPLEX(cacosh)
__COMPLEX(catanh)

double _Complex cpow(double _Complex, double _Complex);
float _Complex cpowf(float _Complex, float _Complex);
long double _Complex cpowl(long double _Complex, long double _Complex);

#undef __REAL
#undef __COMPLEX

__END_DECLS

#endif
