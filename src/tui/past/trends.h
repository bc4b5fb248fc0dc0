/* Fills the 60-second trends of a mirror that has just connected, from a moment of the history. */
#ifndef TUI_PAST_TRENDS_H
#define TUI_PAST_TRENDS_H

#include "mirror/mirror.h"

/* Copies only the seconds that `live` does not know. Its observer sees each change. */
void trends_fill(session_mirror *live, const session_mirror *earlier);

#endif
