/* A player's side of joining: the handshake, the hello and the welcome. */
#ifndef SESSION_PLAYER_JOIN_H
#define SESSION_PLAYER_JOIN_H

#include "net/transport.h"
#include "peertop/player.h"
#include "wire/message.h"

bool player_join_prepare(pt_player *player, const pt_player_config *config, pt_error *error);
/* A link handler, whose `user` is the player. It sends the first step. */
void player_join_on_opened(void *user, link_conn *conn);
/* Call these in each update, and for each message, from the first step until the welcome. */
void player_join_update(pt_player *player);
void player_join_receive(pt_player *player, message *in);
/* True while a thread is writing the pin file. */
bool player_join_is_pinning(const pt_player *player);
void player_join_release(pt_player *player);

#endif
