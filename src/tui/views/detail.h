/* The detail that Enter opens on a row, and the parts that the views' details share. */
#ifndef TUI_VIEWS_DETAIL_H
#define TUI_VIEWS_DETAIL_H

#include "tui/state/dashboard.h"

enum { DETAIL_WIDEST_LABEL = 24 }; /* a longer label has its value on the next line */

/* Writes the open row's detail, or the history of its open field. */
void detail_write(dashboard *self, scroll_text *out);
/* Writes a heading and an entry for each pair, or nothing if there are none. */
void detail_write_pairs(const dashboard *self, const char *title, const pairs *list,
                        scroll_text *out);

#endif
