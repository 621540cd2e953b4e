/* Floats to and from text in each rounding mode, fenv.h, and the errors of math.h. */

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "standard.h"

static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};

static void convert(const char *text) {
    int errors[3];
    errno = 0;
    float single = strtof(text, NULL);
    errors[0] = errno, errno = 0;
    double value = strtod(text, NULL);
    errors[1] = errno, errno = 0;
    long double extended = strtold(text, NULL);
    errors[2] = errno;
    printf("%a %a %La %d %d %d ", single, value, extended, errors[0], errors[1], errors[2]);
    printf("%.3e %.1a %.25Lg %.2La\n", value, value, extended, extended);
}

/* The exact text of the number halfway between two neighbours, and that with one more digit. */
static void halfway(void) {
    static char text[17000];
    for (int round = 0; round < 30; round++) {
        double low = fabs(any_double());
        if (!(low < DBL_MAX)) continue;
        int length = sprintf(text, "%.1100Lf", ((long double)low + nextafter(low, INFINITY)) / 2);
        printf("%a ", strtod(text, NULL));
        strcpy(text + length, "1");
        printf("%a\n", strtod(text, NULL));
    }
    static const long double edges[] = {LDBL_MAX, LDBL_TRUE_MIN, LDBL_MIN - LDBL_TRUE_MIN};
    EACH(index, edges) {
        unsigned sum = 0;
        int length = sprintf(text, index ? "%.16500Lf" : "%Lf", edges[index]);
        for (int at = 0; at < length; at++) sum = sum * 31 + text[at];
        SHOW("%d %u %d", length, sum, strtold(text, NULL) == edges[index]);
    }
}

static void texts(void) {
    static const char *edges[] = {
        "0.1",
        "-0.1",
        "1e23",
        "3.4028235e38",
        "3.4028236e38",
        "-1e309",
        "1.7976931348623158e308",
        "1e-45",
        "7e-46",
        "2.4e-324",
        "-2.5e-324",
        "1e4932",
        "1.2e4932",
        "1.9e-4951",
        "1e-5000",
        "0x1p-149",
        "0x1.8p-1074",
        "0x1.00000000000008000001p0",
        "0x2.80000000000001p-1074",
        "0xf.ffffffffffffffff8p0",
        "0x0p99999",
        "999999999.5",
        "0.99999999999999999999999",
    };
    char text[64];
    EACH(mode, modes) {
        fesetround(modes[mode]);
        EACH(index, edges) convert(edges[index]);
        for (int round = 0; round < 40; round++) {
            int length = sprintf(text, "%lu", dice());
            length += sprintf(text + length, ".%lu", dice() % 1000000000000);
            sprintf(text + length, "e%d",
                    (int)(dice() % 700 - 350) * (round % 4 ? 1 : 14) / (1 + round % 3 * 5));
            convert(text);
        }
        volatile double half = 2.5, one = 1;
        volatile long double three = 3;
        SHOW("%d %g %g %ld %Lg %.0f", fegetround(), rint(-half), nearbyintf(half), lrint(half),
             rintl(half), half);
        SHOW("%g %g %ld %.12g %.12g", round(-0.3), roundf(7.25), lround(-half), sin(100),
             exp(half));
        SHOW("%a %La %g %g %Lg", one / 3, one / three, round(half), floor(-half), ceill(half));
    }
    fesetround(FE_TONEAREST);
}

#define FLAGS (FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW)
#define ONE_ERROR(call)                                                                            \
    do {                                                                                           \
        errno = 0, feclearexcept(FE_ALL_EXCEPT);                                                   \
        volatile long double result = call;                                                        \
        printf(" %d/%x/%d", errno, fetestexcept(FLAGS), fpclassify(result));                       \
    } while (0)
#define ERROR(name, ...)                                                                           \
    do {                                                                                           \
        printf(#name "(" #__VA_ARGS__ ")");                                                        \
        ONE_ERROR(name##f(__VA_ARGS__));                                                           \
        ONE_ERROR(name(__VA_ARGS__));                                                              \
        ONE_ERROR(name##l(__VA_ARGS__));                                                           \
        putchar('\n');                                                                             \
    } while (0)

static void errors(void) {
    ERROR(sqrt, -1);
    ERROR(sqrt, NAN);
    ERROR(log, 0);
    ERROR(log, -1);
    ERROR(log, 1);
    ERROR(log1p, -1);
    ERROR(atanh, 1);
    ERROR(acos, 2);
    ERROR(acosh, 0);
    ERROR(sin, INFINITY);
    ERROR(exp, 1e5);
    ERROR(exp, -1e5);
    ERROR(exp, -INFINITY);
    ERROR(cosh, -1e5);
    ERROR(pow, 0, -1);
    ERROR(pow, -8, 0.5);
    ERROR(pow, 10, 1e5);
    ERROR(pow, 0, 2);
    ERROR(fmod, 1, 0);
    ERROR(ldexp, 1, 99999);
    ERROR(tgamma, 0);
    ERROR(tgamma, -1);
    ERROR(lgamma, -1);
}

static void environments(void) {
    fenv_t saved;
    fexcept_t flags;
    volatile long double zero = 0, result;
    feclearexcept(FE_ALL_EXCEPT);
    result = nearbyint(0.5), result = nearbyintl(0.5);
    SHOW_INT(fetestexcept(FE_ALL_EXCEPT));
    result = 1 / zero, (void)result;
    fesetround(FE_UPWARD), fegetexceptflag(&flags, FE_ALL_EXCEPT), feholdexcept(&saved);
    SHOW_INT(fetestexcept(FE_ALL_EXCEPT));
    feraiseexcept(FE_INVALID), fesetround(FE_DOWNWARD), feupdateenv(&saved);
    SHOW("%x %x %d", fetestexcept(FE_ALL_EXCEPT), fegetround(), !!fesetround(1));
    fesetenv(FE_DFL_ENV), fesetexceptflag(&flags, FE_DIVBYZERO | FE_INVALID);
    SHOW("%x %x", fetestexcept(FE_ALL_EXCEPT), fegetround());
}

void floats(void) { halfway(), texts(), errors(), environments(); }
