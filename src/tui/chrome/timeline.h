/* The timeline, which shows where the shown moment, the mark and the events are in the history. */
#ifndef TUI_CHROME_TIMELINE_H
#define TUI_CHROME_TIMELINE_H

#include "tui/state/dashboard.h"

/* The history must not be empty. */
void timeline_draw(dashboard *self, line_writer line);

#endif
