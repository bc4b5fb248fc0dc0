/* Reports events to consoles and to the game, and keeps the most recent ones. */
#ifndef SESSION_SERVER_CORE_EVENTS_H
#define SESSION_SERVER_CORE_EVENTS_H

#include "session/server/core/state.h"

/* `kind` must be a string literal. `peer` may be NULL. */
void events_emit(pt_session *session, const char *kind, const server_peer *peer, const char *format,
                 ...) PT_PRINTF(4, 5);
void events_emit_with(pt_session *session, const char *kind, const server_peer *peer,
                      const char *text, const pt_pair *details, size_t count);
void events_emit_join(const server_peer *peer, bool resumed);
void events_emit_end(const server_peer *peer);

#endif
