#ifndef _LANGINFO_H
#define _LANGINFO_H

#include <sys/cdefs.h>

__BEGIN_DECLS

typedef int nl_item;

enum {
    CODESET, RADIXCHAR, THOUSEP, YESEXPR, NOEXPR, AM_STR, PM_STR,
    D_T_FMT, D_FMT, T_FMT, T_FMT_AMPM,
    ABDAY_1, ABDAY_2, ABDAY_3, ABDAY_4, ABDAY_5, ABDAY_6, ABDAY_7,
    DAY_1, DAY_2, DAY_3, DAY_4, DAY_5, DAY_6, DAY_7,
    ABMON_1, ABMON_2, ABMON_3, ABMON_4, ABMON_5, ABMON_6,
    ABMON_7, ABMON_8, ABMON_9, ABMON_10, ABMON_11, ABMON_12,
    MON_1, MON_2, MON_3, MON_4, MON_5, MON_6, MON_7, MON_8, MON_9, MON_10, MON_11, MON_12
};

/* Portable code asks for this one with #ifdef. */
#define CODESET CODESET

char *nl_langinfo(nl_item);

__END_DECLS

#endif
