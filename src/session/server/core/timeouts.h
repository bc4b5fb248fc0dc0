/* Drops peers that are silent or slow to join, allowing for time when the server was stalled. */
#ifndef SESSION_SERVER_CORE_TIMEOUTS_H
#define SESSION_SERVER_CORE_TIMEOUTS_H

#include "session/server/core/state.h"

/* Advances the session's clock, and emits a stall event if it has jumped. */
void timeouts_set_clock(pt_session *session, uint64_t now_ms);
/* How long the peer has been silent, not counting the server's last stall. */
uint64_t timeouts_silence_ms(const pt_session *session, const server_peer *peer);
/* True if the server's stall explains the peer's timeout. Then sets `why` and the peer's advice. */
bool timeouts_blame_stall(const pt_session *session, server_peer *peer, pt_error *why);
void timeouts_check(pt_session *session, server_peer *peer);
/* When the spare connections are nearly used up, drops the oldest that have sent nothing. */
void timeouts_evict_idle(pt_session *session);

#endif
