/* For wchar.h and wctype.h. */

#ifndef _BITS_WINT_H
#define _BITS_WINT_H

typedef __WINT_TYPE__ wint_t;

#define WEOF 0xffffffffU

#endif
