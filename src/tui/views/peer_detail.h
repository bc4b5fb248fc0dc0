/* The detail of one peer: its link figures and their charts, its details and its records. */
#ifndef TUI_VIEWS_PEER_DETAIL_H
#define TUI_VIEWS_PEER_DETAIL_H

#include "tui/state/dashboard.h"

void peer_detail_write(dashboard *self, const void *row, scroll_text *out);
/* Draws as many of a record's fields as fit on the line. */
void peer_detail_draw_record(const dashboard *self, const mirror_record *record, line_writer *line);

#endif
