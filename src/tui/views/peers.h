/* The parts of the Peers view that the Overview also uses. */
#ifndef TUI_VIEWS_PEERS_H
#define TUI_VIEWS_PEERS_H

#include "tui/state/dashboard.h"

/* These fill the members of `view` that they are named after. */
pt_id peers_peer_of(const void *row);
tone peers_tone_of(const column *shown, const void *row);
void peers_write_detail(dashboard *self, const void *row, scroll_text *out);

#endif
