/* A player's copy of the settings and records: the server's messages that change it, and the
 * hashes and values that let the server check it. */
#ifndef SESSION_PLAYER_COPY_H
#define SESSION_PLAYER_COPY_H

#include "session/common/record_messages.h"
#include "session/player/state.h"

/* False if the message is of another type. Sets `in->failed` if it is malformed. */
bool player_copy_receive(pt_player *player, message *in);
/* Reads or skips `changes`, which may be NULL. False if they are malformed. */
bool player_copy_on_update(pt_player *player, record_head head, pt_reader *changes);
/* Sends the hashes of the next few records, if it is time to. */
void player_copy_report(pt_player *player);
void player_copy_release(pt_player *player);

#endif
