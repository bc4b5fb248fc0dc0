/* The server's side of requests, streams and fixed-rate steps. */
#ifndef SESSION_SERVER_EXCHANGE_H
#define SESSION_SERVER_EXCHANGE_H

#include "session/common/outbox.h"
#include "session/server/core/state.h"

void exchange_begin_poll(pt_session *session);
/* Ignores a message that is not about requests, streams or the clock. */
void exchange_receive(pt_session *session, server_peer *peer, message *in, outbox *answers);
/* Runs the game's handlers, so call it inside peer_lifecycle_hold(). */
/* How far the game's clock must move for the next paced step; 0 if there is no pace. */
uint64_t exchange_next_step_ms(const pt_session *session);
void exchange_update(pt_session *session);
/* Call before freeing the peer. Its open requests end in the next update. */
void exchange_detach_peer(server_peer *peer);
/* Gives the agent a connected peer's request counts, input lag and backlog. */
void exchange_publish_stats(pt_session *session, const server_peer *peer);
void exchange_close(pt_session *session);

#endif
