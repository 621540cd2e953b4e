// @solution
/* From the start of a game, the autopilot always fills the field. Taking over from a player, it
 * does its best. */

#ifndef AUTOPILOT_H
#define AUTOPILOT_H

#include "cycle.h"

Direction autopilot_choose(const Game *game, const Cycle *cycle);

#endif
// @end
