/* The line that shows where in the history the shown moment is, and where its events are. */
#ifndef TUI_CHROME_TIMELINE_H
#define TUI_CHROME_TIMELINE_H

#include "tui/state/dashboard.h"

/* The history needs a block. */
void timeline_draw(dashboard *self, line_writer line);

#endif
