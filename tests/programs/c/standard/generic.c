/* tgmath.h, complex.h, and the types of stdint.h. */

#include <inttypes.h>
#include <stdatomic.h>
#include <tgmath.h>

#include "standard.h"

static void show(long double complex z, int digits) {
    printf(" %.*Lg,%.*Lg", digits, creal(z), digits, cimag(z));
}

#define ALL(name, ...)                                                                             \
    do {                                                                                           \
        printf(#name);                                                                             \
        EACH(index, values) {                                                                      \
            show(name((float complex)values[index], ##__VA_ARGS__), 4);                            \
            show(name(values[index], ##__VA_ARGS__), 11);                                          \
            show(name((long double complex)values[index], ##__VA_ARGS__), 11);                     \
        }                                                                                          \
        putchar('\n');                                                                             \
    } while (0)

void generic(void) {
    const double complex values[] = {0.3 + 0.4 * I, -2 - 1.5 * I, CMPLX(-4, 0.0), CMPLX(3, -0.0)};
    ALL(creal);
    ALL(cimag);
    ALL(fabs);
    ALL(carg);
    ALL(conj);
    ALL(cproj);
    ALL(sqrt);
    ALL(exp);
    ALL(log);
    ALL(pow, 0.3f + 2 * I);
    ALL(sin);
    ALL(cos);
    ALL(tan);
    ALL(sinh);
    ALL(cosh);
    ALL(tanh);
    ALL(asin);
    ALL(acos);
    ALL(atan);
    ALL(asinh);
    ALL(acosh);
    ALL(atanh);
    volatile long double complex z = CMPLXL(1e3000L, 0.1L), by = CMPLXL(3e2999L, -7e3000L);
    show(z / by, 17), show(z * conj(z / by), 17);

    SHOW("%zu %zu %zu %zu", sizeof sqrt(2), sizeof sqrt(2.0f), sizeof sqrt(2.0L), sizeof sqrt(I));
    SHOW("%zu %zu %zu %zu", sizeof pow(2.0f, 2), sizeof pow(2.0f, 2.0f), sizeof pow(I, 1.0),
         sizeof fma(1.0f, 1.0f, 1.0L));
    SHOW("%zu %zu %zu %ld", sizeof fabs(I), sizeof creal(1), sizeof ldexp(1.0f, 2),
         lrint(16777217.0));

    REQUIRE(_Generic((int_fast16_t)0, __INT_FAST16_TYPE__ : 1, default : 0));
    REQUIRE(_Generic((uint_fast32_t)0, __UINT_FAST32_TYPE__ : 1, default : 0));
    SHOW_INT(sizeof(atomic_int_fast32_t) == sizeof(int_fast32_t));
    SHOW_INT(UINT_FAST16_MAX == (uint_fast16_t)-1 && INT_FAST32_MIN == -INT_FAST32_MAX - 1);
    int_fast16_t small = -1;
    uint_fast32_t large = -1;
    sscanf("7 8", "%" SCNdFAST16 "%" SCNuFAST32, &small, &large);
    SHOW("%" PRIdFAST16 " %" PRIuFAST32 " %u", small, large, WINT_MAX);
}
