/* The top of the screen: the session's figures and settings, the banners, and the tabs. */
#ifndef TUI_HEADER_H
#define TUI_HEADER_H

#include "tui/dashboard.h"

/* Takes the lines that it needs off the top of `rest`. */
void header_draw(dashboard *self, area *rest);
/* The tabs, and where the user is in the body, which must have been drawn. */
void header_draw_tabs(dashboard *self, pen line);
/* Appends a name as a label reads: "friendly fire". */
void header_spell(buffer *out, const char *name);
/* Appends text about a link, without its session's address if addresses are hidden. */
void header_conceal(buffer *out, const dashboard *self, const target *where, const char *text);

#endif
