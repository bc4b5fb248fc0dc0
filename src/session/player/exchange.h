/* A player's side of requests, fixed-rate steps and the server's clock. */
#ifndef SESSION_PLAYER_EXCHANGE_H
#define SESSION_PLAYER_EXCHANGE_H

#include "peertop/player.h"
#include "wire/message.h"

void player_exchange_init(pt_player *player);
void player_exchange_receive(pt_player *player, message *in);
/* Call in every update, whatever the player's state. */
void player_exchange_update(pt_player *player);
void player_exchange_close(pt_player *player);

#endif
