/* The line that shows where in the history the shown moment is, and where its events are. */
#ifndef TUI_TIMELINE_H
#define TUI_TIMELINE_H

#include "tui/dashboard.h"

/* The history needs a block. */
void timeline_draw(dashboard *self, pen line);

#endif
