/* Sends a player's changes to the server. Writes go as latest state, and the rest reliably. */
#ifndef SESSION_PLAYER_SEND_H
#define SESSION_PLAYER_SEND_H

#include "session/player/state.h"

void player_send_writes(pt_player *player, outbox *box);
void player_send_on_written(pt_player *player, message *in);
void player_send_discard_writes(player_record *record);

#endif
