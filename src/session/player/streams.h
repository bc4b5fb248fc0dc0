/* A player's side of streams: queues its inputs, and keeps and samples its snapshots. */
#ifndef SESSION_PLAYER_STREAMS_H
#define SESSION_PLAYER_STREAMS_H

#include "session/player/state.h"

/* Fails if `player` is NULL, or it is too late to add streams or methods, or to set the pace. */
bool streams_check_setup(const pt_player *player, pt_error *error);
void streams_write_want(const pt_player *player, outbox *box);
/* Each packet repeats every unacknowledged input, so a lost one costs no round trip. */
void streams_send_inputs(pt_player *player, outbox *box);
void streams_store_snapshot(pt_player *player, message *frame);
void streams_read_input_acks(pt_player *player, message *frame);
void streams_release(pt_player *player);

#endif
