/* The tab bar, which also shows the filter and the scroll position. */
#ifndef TUI_CHROME_TABS_H
#define TUI_CHROME_TABS_H

#include "tui/state/dashboard.h"

/* Draw the body first, because that determines the scroll position. If the filter and the position
 * do not fit beside the tabs, they take the end of `overflow`. */
void tabs_draw(dashboard *self, line_writer line, line_writer *overflow);

#endif
