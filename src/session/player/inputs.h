/* A player's input streams. Each packet repeats every unacknowledged input, so a lost packet costs
 * no round trip. */
#ifndef SESSION_PLAYER_INPUTS_H
#define SESSION_PLAYER_INPUTS_H

#include "session/common/outbox.h"
#include "session/player/exchange_state.h"

void inputs_send(player_exchange *self, outbox *box, uint64_t now_ms);
void inputs_on_frame(player_exchange *self, message *frame, uint64_t now_ms);

#endif
