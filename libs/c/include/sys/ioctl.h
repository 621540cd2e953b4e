#ifndef _SYS_IOCTL_H
#define _SYS_IOCTL_H

#include <sys/cdefs.h>

__BEGIN_DECLS

struct winsize {
    unsigned short ws_row, ws_col, ws_xpixel, ws_ypixel;
};

#define TIOCGWINSZ 0x5413
/* Gives 1 if there is anything to read, and not how much. */
#define FIONREAD 0x541B

int ioctl(int, unsigned long, ...);

__END_DECLS

#endif
