#ifndef _SETJMP_H
#define _SETJMP_H

#include <sys/cdefs.h>

__BEGIN_DECLS

typedef long jmp_buf[10], sigjmp_buf[10];

int setjmp(jmp_buf) __attribute__((__returns_twice__));
__pome_noreturn void longjmp(jmp_buf, int);
int sigsetjmp(sigjmp_buf, int) __attribute__((__returns_twice__));
__pome_noreturn void siglongjmp(sigjmp_buf, int);

#define sigsetjmp(place, mask) sigsetjmp(place, mask)
#define setjmp(place) setjmp(place)
#define _setjmp(place) setjmp(place)
#define _longjmp longjmp

__END_DECLS

#endif
