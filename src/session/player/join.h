/* A player's side of joining: the handshake, the hello and the welcome. */
#ifndef SESSION_PLAYER_JOIN_H
#define SESSION_PLAYER_JOIN_H

#include "peertop/player.h"
#include "wire/message.h"

bool player_join_prepare(pt_player *player, const pt_player_config *config, pt_error *error);
void player_join_start(pt_player *player);
/* Call in each update, and for each message, from player_join_start() until the welcome. */
void player_join_update(pt_player *player);
void player_join_receive(pt_player *player, message *in);
/* True while a thread is writing the pin file. */
bool player_join_is_pinning(const pt_player *player);
void player_join_release(pt_player *player);

#endif
