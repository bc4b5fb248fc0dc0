/* Draws one whole frame of the dashboard. */
#ifndef TUI_RENDER_H
#define TUI_RENDER_H

#include "tui/state/dashboard.h"

/* The frame appears at the next terminal_show(). With `keep_order`, a long table is not sorted
 * again, so that a key gets a quick response. */
void render_frame(dashboard *self, bool keep_order);
/* Writes the open help, comparison or detail. */
void render_write_text(dashboard *self, scroll_text *out);

#endif
