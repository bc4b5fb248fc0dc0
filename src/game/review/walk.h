/* Visits a game profile's steps in every order that the gateway can run them, assuming that each
 * `if` holds, and checks each step against the names in scope. */
#ifndef GAME_REVIEW_WALK_H
#define GAME_REVIEW_WALK_H

#include "game/review/reviewer.h"

void walk_profile(reviewer *self);

#endif
