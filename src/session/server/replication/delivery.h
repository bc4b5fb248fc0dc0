/* Sends a player its queued record changes, as fast as its connection takes them. Values are
 * encoded at send time, so the player always gets the newest. */
#ifndef SESSION_SERVER_REPLICATION_DELIVERY_H
#define SESSION_SERVER_REPLICATION_DELIVERY_H

#include "session/common/outbox.h"
#include "session/server/core/state.h"

void delivery_confirm_writes(const server_record *record, outbox *box);
void delivery_update(pt_session *session, server_peer *peer);
/* Tells the agent of the updates that have been sent since the last call. */
void delivery_count_traffic(pt_session *session);

#endif
