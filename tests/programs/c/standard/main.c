#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "standard.h"

uint64_t dice(void) {
    static uint64_t state = 88172645463325252;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

double any_double(void) {
    static const double edges[] = {
        0,
        -0.0,
        0.5,
        1.5,
        2.5,
        25,
        0.125,
        9.5,
        99999.95,
        999999.5,
        1e-5,
        0.0001,
        1e15,
        1e100,
        5e-324,
        2.2250738585072014e-308,
        1.7976931348623157e308,
        INFINITY,
        -INFINITY,
    };
    union {
        uint64_t bits;
        double value;
    } any = {dice()};
    switch (dice() % 4) {
    case 0: return PICK(edges);
    case 1: return any.value;
    case 2: return (int16_t)any.bits / 64.0;
    default: return (int32_t)any.bits / 1e4;
    }
}

static void first(void) { puts("registered first"); }
static void late(void) { puts("registered while exiting"); }
static void second(void) { puts("registered second"), atexit(late); }
__attribute__((constructor(200))) static void later_constructor(void) { puts("constructor 200"); }
__attribute__((constructor(101))) static void constructor(void) { puts("constructor 101"); }
__attribute__((destructor)) static void destructor(void) { puts("destructor"); }

int main(int argc, char **argv) {
    for (int index = 1; index <= argc; index++) puts(argv[index] ? argv[index] : "end");
    atexit(first);
    atexit(second);
    printing(), scanning(), strings(), files(), maths(), others(), options();
    dates(), floats(), precision(), streams(), wide(), searching(), posix(), signals(), generic();
}
