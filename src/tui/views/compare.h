/* The comparison between the marked moment and the shown one. */
#ifndef TUI_VIEWS_COMPARE_H
#define TUI_VIEWS_COMPARE_H

#include "tui/state/dashboard.h"

/* A moment must have been marked. */
void compare_write(const dashboard *self, scroll_text *out);

#endif
