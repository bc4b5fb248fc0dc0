/* A player's copy of the settings and records, and how the server's messages change it. */
#ifndef SESSION_PLAYER_COPY_H
#define SESSION_PLAYER_COPY_H

#include "session/common/record_messages.h"
#include "session/player/state.h"

/* Each sets `in->failed` if the message is malformed. */
void player_copy_on_setting(pt_player *player, message *in);
void player_copy_on_room(pt_player *player, message *in);
void player_copy_on_record(pt_player *player, message *in);
void player_copy_on_gone(pt_player *player, message *in);
/* Reads or skips `changes`, which may be NULL. False if they are malformed. */
bool player_copy_on_update(pt_player *player, record_head head, pt_reader *changes);
void player_copy_remove(pt_player *player, player_record *record);
void player_copy_release(pt_player *player);

#endif
