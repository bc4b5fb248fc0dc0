/* Publishes a session's state to its agent, if it has one. */
#ifndef SESSION_SERVER_CORE_AGENT_BRIDGE_H
#define SESSION_SERVER_CORE_AGENT_BRIDGE_H

#include "session/server/core/state.h"

/* A peer's detail that describes its desync. agent_bridge_sync() clears it once that is over. */
#define DIFFERS_DETAIL "differs"

/* The session's state, the room and the settings. */
void agent_bridge_status(pt_session *session);
void agent_bridge_sync(const server_peer *peer);
void agent_bridge_record(pt_session *session, const server_record *record);

#endif
