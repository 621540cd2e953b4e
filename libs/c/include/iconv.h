/* It knows UTF-8, UTF-16LE and BE, UTF-32LE and BE, WCHAR_T, ISO-8859-1 and ASCII. */

#ifndef _ICONV_H
#define _ICONV_H

#include <sys/cdefs.h>
#include <stddef.h>

__BEGIN_DECLS

typedef void *iconv_t;

iconv_t iconv_open(const char *, const char *);
size_t iconv(iconv_t, char **, size_t *, char **, size_t *);
int iconv_close(iconv_t);

__END_DECLS

#endif
