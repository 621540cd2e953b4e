// @solution
/* What the player sees. */

#ifndef VIEW_H
#define VIEW_H

#include "../round.h"
#include "draw.h"

const Rgb *view_palette(void);

/* These paint the whole frame. */
void view_title(Color *frame);
void view_round(Color *frame, const Round *round, bool is_automatic, bool shows_advice);

/* Goes over either of those. */
void view_menu(Color *frame, bool has_started, bool can_continue, int apples, bool is_automatic);

#endif
// @end
