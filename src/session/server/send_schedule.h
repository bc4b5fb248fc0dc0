/* Chooses the peers that an update serves: all, or with a send interval the next few in rotation.
 */
#ifndef SESSION_SERVER_SEND_SCHEDULE_H
#define SESSION_SERVER_SEND_SCHEDULE_H

#include "session/server/core/state.h"

void send_schedule_begin(pt_session *session);
/* Visits this update's connected peers, and returns the peer after them. Call it inside
 * peer_lifecycle_hold(). */
server_peer *send_schedule_visit(pt_session *session, void (*visit)(pt_session *, server_peer *));
void send_schedule_remove(pt_session *session, const server_peer *peer);

#endif
