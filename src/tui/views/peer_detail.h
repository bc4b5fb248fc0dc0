/* The page about one peer: its figures, their plots, its details and its records. */
#ifndef TUI_VIEWS_PEER_DETAIL_H
#define TUI_VIEWS_PEER_DETAIL_H

#include "tui/state/dashboard.h"

void peer_detail_write(dashboard *self, const void *row, scroll_text *out);

#endif
