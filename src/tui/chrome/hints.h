/* The hints in the footer, for the keys that are useful now. */
#ifndef TUI_CHROME_HINTS_H
#define TUI_CHROME_HINTS_H

#include "tui/state/dashboard.h"

/* Those that do not fit on the last line go `above`, which may have no room. */
void hints_draw(dashboard *self, line_writer above, line_writer last);

#endif
