/* Checks names and secrets one at a time, so that each attempt sees the new accounts and wrong
 * guesses before it. Those from an account's last origin go first; the rest in order of arrival. */
#ifndef SESSION_SERVER_JOIN_LOGINS_H
#define SESSION_SERVER_JOIN_LOGINS_H

#include "session/server/core/state.h"
#include "wire/message.h"

/* Does nothing unless the config asks for logins. Call logins_close() even if this fails. */
bool logins_open(pt_session *session, const pt_session_config *config, pt_error *error);
/* Waits for a hash in progress, and for the accounts to be written. */
void logins_close(pt_session *session);
/* Queues a login. Now or in a later poll, the peer is dropped or goes to admission_proceed(). */
void logins_begin(pt_session *session, server_peer *peer, message *hello);
/* Runs the game's handlers, so call it inside peer_lifecycle_hold(). */
void logins_poll(pt_session *session);
/* True while a hash or a write is running in the background. */
bool logins_working(const pt_session *session);

#endif
