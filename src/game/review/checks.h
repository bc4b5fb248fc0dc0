/* The checks of a review: that the names a game profile uses have values, and its labels exist. */
#ifndef GAME_REVIEW_CHECKS_H
#define GAME_REVIEW_CHECKS_H

#include "game/review/reviewer.h"

void checks_step(reviewer *self, const step *one);
/* Checks the values that a field of this type is compared with or built from. */
void checks_field_value(reviewer *self, const step *field, value_type type);
/* The checks that need no scope. Run them last: they use what the walk has learned. */
void checks_references(reviewer *self, const ini_file *file);

#endif
