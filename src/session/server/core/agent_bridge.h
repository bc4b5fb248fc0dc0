/* Shows a session to its agent, through the agent's public header. With no agent attached, none of
 * these does anything. */
#ifndef SESSION_SERVER_CORE_AGENT_BRIDGE_H
#define SESSION_SERVER_CORE_AGENT_BRIDGE_H

#include "session/server/core/state.h"

/* The state, the room and the settings. */
void bridge_status(pt_session *session);

void bridge_peer_opened(pt_session *session, const member *peer);
void bridge_peer_named(pt_session *session, const member *peer);
void bridge_peer_admitted(pt_session *session, const member *peer);
void bridge_peer_gone(pt_session *session, const member *peer);
void bridge_link(pt_session *session, const member *peer, const pt_link *link);
void bridge_sync(pt_session *session, const member *peer);
/* It is shown until the peer is next known to be right. */
void bridge_differs(pt_session *session, const member *peer, const char *text);

void bridge_record(pt_session *session, const master *record);
void bridge_record_gone(pt_session *session, const master *record);

/* bridge_commands.c */
bool bridge_add_commands(pt_session *session, pt_agent *agent, pt_error *error);
/* Once a second, for the commands that wait for a resync. */
void bridge_resync_progress(pt_session *session, const member *peer);
void bridge_resync_ended(pt_session *session, member *peer, pt_resync_result result);

#endif
