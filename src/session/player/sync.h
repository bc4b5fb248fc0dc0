/* Lets the server check a player's copy: hash reports, fetched values, and a resync's full copy. */
#ifndef SESSION_PLAYER_SYNC_H
#define SESSION_PLAYER_SYNC_H

#include "peertop/player.h"
#include "wire/message.h"

void player_sync_report(pt_player *player);
void player_sync_on_recheck(pt_player *player, message *in);
void player_sync_on_fetch(pt_player *player, message *in);
void player_sync_begin_full_copy(pt_player *player);
void player_sync_end_full_copy(pt_player *player, message *in);

#endif
