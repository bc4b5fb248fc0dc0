/* The page that sets the marked moment against the shown one. */
#ifndef TUI_VIEWS_COMPARE_H
#define TUI_VIEWS_COMPARE_H

#include "tui/state/dashboard.h"

/* The dashboard needs a mark. */
void compare_write(const dashboard *self, scroll_text *out);

#endif
