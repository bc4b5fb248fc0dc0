/* Keeps the snapshots that a player has received, and samples them at a given time. */
#ifndef SESSION_PLAYER_SNAPSHOTS_H
#define SESSION_PLAYER_SNAPSHOTS_H

#include "session/common/outbox.h"
#include "session/player/exchange_state.h"

void snapshots_write_want(const player_exchange *self, outbox *box);
void snapshots_on_frame(player_exchange *self, message *frame);
void snapshots_release(player_exchange *self);

#endif
