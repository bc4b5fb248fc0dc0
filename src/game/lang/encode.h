/* Builds a packet from a layout and the values in a scope. */
#ifndef GAME_LANG_ENCODE_H
#define GAME_LANG_ENCODE_H

#include "game/lang/eval.h"

/* Replaces what `out` holds. False, naming the field, if a value does not fit. */
bool encode(const layout *message, scope *names, buffer *out, pt_error *error);

#endif
