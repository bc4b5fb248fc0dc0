/* Creates and stops a session, and opens the transports that it listens on. */
#ifndef SESSION_SERVER_SESSION_H
#define SESSION_SERVER_SESSION_H

#include "net/transport.h"
#include "peertop/session.h"

transport *session_listen(const pt_session_config *config, pt_error *error);
/* Takes ownership of `listener`, even on failure. With NULL, only a local player can join. The
 * config's address is ignored. */
pt_session *session_with_transport(transport *listener, const pt_session_config *config,
                                   pt_error *error);
/* Stops the session, frees its records, and detaches its agent and handlers. After this it can only
 * finish closing its connections. */
void session_shut_down(pt_session *session);

#endif
