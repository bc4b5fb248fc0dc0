/* The frame that dialogs share. */
#ifndef TUI_DIALOGS_DIALOG_H
#define TUI_DIALOGS_DIALOG_H

#include "tui/state/dashboard.h"

/* Draws a box in the middle of the screen, as high as what `write` puts on the page. `write` runs
 * twice, the first time only to be measured. */
void dialog_draw(dashboard *self, const char *title, area body,
                 void (*write)(dashboard *self, scroll_text *out));

#endif
