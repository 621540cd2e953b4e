#ifndef _ERR_H
#define _ERR_H

#include <sys/cdefs.h>
#include <stdarg.h>

__BEGIN_DECLS

void warn(const char *, ...) __pome_printf(1, 2);
void warnx(const char *, ...) __pome_printf(1, 2);
void vwarn(const char *, va_list) __pome_printf(1, 0);
void vwarnx(const char *, va_list) __pome_printf(1, 0);
__pome_noreturn void err(int, const char *, ...) __pome_printf(2, 3);
__pome_noreturn void errx(int, const char *, ...) __pome_printf(2, 3);
__pome_noreturn void verr(int, const char *, va_list) __pome_printf(2, 0);
__pome_noreturn void verrx(int, const char *, va_list) __pome_printf(2, 0);

__END_DECLS

#endif
