/* The bottom of the screen: the status message, and hints for the keys that are useful now. */
#ifndef TUI_CHROME_FOOTER_H
#define TUI_CHROME_FOOTER_H

#include "tui/state/dashboard.h"

/* Two lines, or more for a long message. */
int footer_height(const dashboard *self, int width);
void footer_draw(dashboard *self, area footer);

#endif
