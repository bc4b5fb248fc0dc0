/* The last two lines of the screen: the latest message, and hints at the keys. */
#ifndef TUI_FOOTER_H
#define TUI_FOOTER_H

#include "tui/dashboard.h"

/* A long message grows upwards, over `body`. */
void footer_draw(dashboard *self, area body, area foot);
/* "Enter Run", if there is room and a key. */
void footer_hint(pen *line, const char *key, const char *label);

#endif
