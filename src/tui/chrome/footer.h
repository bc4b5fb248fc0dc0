/* The foot of the screen: the latest message, and hints at the keys. */
#ifndef TUI_CHROME_FOOTER_H
#define TUI_CHROME_FOOTER_H

#include "tui/state/dashboard.h"

/* Two lines, or more for a long message. */
int footer_height(const dashboard *self, int width);
void footer_draw(dashboard *self, area foot);
/* "Enter Run", if there is room and a key. */
void footer_hint(line_writer *line, const char *key, const char *label);

#endif
