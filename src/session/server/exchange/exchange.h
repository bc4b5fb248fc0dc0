/* Where requests, streams and pacing hook into a session and into a player. */
#ifndef SESSION_SERVER_EXCHANGE_EXCHANGE_H
#define SESSION_SERVER_EXCHANGE_EXCHANGE_H

#include "peertop/player.h"
#include "session/common/outbox.h"

struct server_peer;

void exchange_begin_poll(pt_session *session);
/* For a message that nothing else has taken. */
void exchange_receive(pt_session *session, struct server_peer *peer, message *in, outbox *answers);
void exchange_update(pt_session *session);
/* For a peer that is being swept away. */
void exchange_detach_peer(struct server_peer *peer);
/* Gives the agent a connected peer's counts. */
void exchange_publish_stats(pt_session *session, const struct server_peer *peer);
void exchange_close(pt_session *session);

void player_exchange_begin_poll(pt_player *player);
void player_exchange_receive(pt_player *player, message *in);
/* In every update, whatever the player's state. */
void player_exchange_update(pt_player *player);
void player_exchange_close(pt_player *player);

#endif
