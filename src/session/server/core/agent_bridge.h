/* Shows a session to its agent, through the agent's public header. With no agent attached, none of
 * these does anything. */
#ifndef SESSION_SERVER_CORE_AGENT_BRIDGE_H
#define SESSION_SERVER_CORE_AGENT_BRIDGE_H

#include "session/server/core/state.h"

/* The state, the room and the settings. */
void agent_bridge_status(pt_session *session);

void agent_bridge_peer_opened(pt_session *session, const server_peer *peer);
void agent_bridge_peer_named(pt_session *session, const server_peer *peer);
void agent_bridge_peer_admitted(pt_session *session, const server_peer *peer);
void agent_bridge_peer_removed(pt_session *session, const server_peer *peer);
void agent_bridge_link(pt_session *session, const server_peer *peer, const pt_link *link);
void agent_bridge_sync(pt_session *session, const server_peer *peer);
/* It is shown until the peer is next known to be right. */
void agent_bridge_differs(pt_session *session, const server_peer *peer, const char *text);

void agent_bridge_record(pt_session *session, const server_record *record);
void agent_bridge_record_removed(pt_session *session, const server_record *record);

#endif
