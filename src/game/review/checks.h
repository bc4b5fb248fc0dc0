/* The checks of a single step: that the names it uses have values, and that its labels exist. */
#ifndef GAME_REVIEW_CHECKS_H
#define GAME_REVIEW_CHECKS_H

#include "game/review/reviewer.h"

void checks_step(reviewer *self, const step *one);
/* Checks the values that a field of this type is compared with or built from. */
void checks_field_value(reviewer *self, const step *field, value_type type);

#endif
