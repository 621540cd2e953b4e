#include <pome.h>

/* EDU_FACTORIAL: words[0] is n, and becomes n! in 32 bits.
 * EDU_COPY: words[0] bytes go from the first half of the buffer to its second, through the device. */
POME_OPERATIONS("edu", EDU_FACTORIAL, EDU_COPY);

enum { EDU_DONE, EDU_REFUSED };

#define EDU_HALF 2048
