/* A player's side of streams: queues its inputs, and keeps and samples its snapshots. */
#ifndef SESSION_PLAYER_STREAMS_H
#define SESSION_PLAYER_STREAMS_H

#include "session/common/outbox.h"
#include "session/player/exchange_state.h"

void streams_write_want(const player_exchange *self, outbox *box);
/* Each packet repeats every unacknowledged input, so a lost one costs no round trip. */
void streams_send_inputs(player_exchange *self, outbox *box, uint64_t now_ms);
void streams_on_frame(player_exchange *self, message *frame, uint64_t now_ms);
void streams_release(player_exchange *self);

#endif
