/* Sends on a player's connection, and closes it. */
#ifndef SESSION_PLAYER_CONNECTION_H
#define SESSION_PLAYER_CONNECTION_H

#include "peertop/player.h"
#include "session/common/outbox.h"

void player_connection_close(pt_player *player, pt_reason reason);
/* Calls the game's `closed` handler. An empty text becomes the reason's default. */
void player_connection_notify(pt_player *player, pt_reason reason, const char *text);
/* Closes and notifies, unless the connection is already closed. */
void player_connection_fail(pt_player *player, pt_reason reason, const char *text);
/* Sends a reliable outbox, and fails the connection if it cannot. */
void player_connection_send(pt_player *player, outbox *box);

#endif
