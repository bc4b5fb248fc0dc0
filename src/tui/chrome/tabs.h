/* The line of tabs, which also says where the user is in the table or the page. */
#ifndef TUI_CHROME_TABS_H
#define TUI_CHROME_TABS_H

#include "tui/state/dashboard.h"

/* The body must have been drawn. */
void tabs_draw(dashboard *self, line_writer line);

#endif
