/* A long double keeps its 64 bits and its range. */

#include <float.h>
#include <math.h>

#include "standard.h"

static const long double values[] = {
    0.1L,   -0.7L,   1 + LDBL_EPSILON, 2.5L,     -1234.567L, 0x1p63L - 0.5L, 1e-4000L,
    1e4000L, LDBL_TRUE_MIN, -0.0L,     INFINITY, -INFINITY,  NAN,            3,
};

static void show(long double value) { isnan(value) ? printf(" nan") : printf(" %La", value); }

#define EXACT(name, ...)                                                                           \
    do {                                                                                           \
        printf(#name);                                                                             \
        EACH(index, values) {                                                                      \
            long double x = values[index], y = values[(index * 5 + 3) % COUNT(values)];            \
            (void)y;                                                                               \
            show(name(__VA_ARGS__));                                                               \
        }                                                                                          \
        putchar('\n');                                                                             \
    } while (0)

static void exact(void) {
    long double whole;
    int number;
    EXACT(fabsl, x);
    EXACT(floorl, x);
    EXACT(ceill, x);
    EXACT(truncl, x);
    EXACT(roundl, x);
    EXACT(rintl, x);
    EXACT(llrintl, x);
    EXACT(sqrtl, x);
    EXACT(logbl, x);
    EXACT(ldexpl, x, -9000);
    EXACT(frexpl, x, &number);
    EXACT(modfl, x, &whole);
    EXACT(copysignl, x, y);
    EXACT(fmaxl, x, y);
    EXACT(fminl, x, y);
    EXACT(fdiml, x, y);
    EXACT(fmodl, x, y);
    EXACT(remainderl, x, y);
    EXACT(nextafterl, x, y);
    EXACT(nexttoward, x, y);
    EXACT(nexttowardf, 1, x);
    EXACT(fmal, x, 0.3L, -(x * 0.3L));
    EXACT(nextafterl, LDBL_MIN, x);
    show(remquol(-29.5L, 3, &number)), show(number % 8), show(ilogbl(1e-4940L));
    printf(" %.0Lf %.0Lf %.0Lf\n", powl(10, 19), powl(-3, 39), tgammal(21));
}

/* Libraries differ in the last bits, so these are held to 17 of the 19 digits. A double has 16. */
#define CLOSE(name, ...)                                                                           \
    do {                                                                                           \
        printf(#name);                                                                             \
        EACH(index, arguments) {                                                                   \
            long double x = arguments[index], result = name(__VA_ARGS__);                          \
            isnan(result) ? printf(" nan") : printf(" %.17Lg", result);                            \
        }                                                                                          \
        putchar('\n');                                                                             \
    } while (0)

static void close_enough(void) {
    static const long double arguments[] = {
        0.1L, -0.93L, 1.7L, 41.3L, 1e-30L, 5000.1L, -0.0L, INFINITY, -INFINITY, NAN,
    };
    CLOSE(expl, x);
    CLOSE(exp2l, x);
    CLOSE(expm1l, x);
    CLOSE(logl, x);
    CLOSE(log2l, x);
    CLOSE(log10l, x);
    CLOSE(log1pl, x);
    CLOSE(sinl, x);
    CLOSE(cosl, x);
    CLOSE(tanl, x);
    CLOSE(asinl, x);
    CLOSE(acosl, x);
    CLOSE(atanl, x);
    CLOSE(atan2l, x, -2);
    CLOSE(sinhl, x);
    CLOSE(coshl, x);
    CLOSE(tanhl, x);
    CLOSE(asinhl, x);
    CLOSE(acoshl, x);
    CLOSE(atanhl, x);
    CLOSE(cbrtl, x);
    CLOSE(hypotl, x * 1e3000L, 1e3000L);
    CLOSE(powl, x, -3);
    CLOSE(powl, x, 0.3L);
    CLOSE(powl, 1.001L, x);
}

void precision(void) { exact(), close_enough(); }
