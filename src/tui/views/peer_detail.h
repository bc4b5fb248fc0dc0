/* The detail of one peer, and the colours of its figures, which Peers and the Overview share. */
#ifndef TUI_VIEWS_PEER_DETAIL_H
#define TUI_VIEWS_PEER_DETAIL_H

#include "tui/state/dashboard.h"

/* For a view's `peer_of`, `tone_of` and `write_detail`. */
pt_id peer_row_id(const void *row);
tone peer_figure_tone(const column *shown, const void *row);
void peer_detail_write(dashboard *self, const void *row, scroll_text *out);

/* The record that stands for a peer; NULL if it owns none. */
const mirror_record *peer_main_record(const session_mirror *session, pt_id peer);
/* Draws as many of a record's fields as fit on the line, and a sign if some do not. */
void peer_detail_draw_fields(const dashboard *self, const mirror_record *record, line_writer *line);

#endif
