/* Checks names and secrets. Attempts are judged one at a time, so each sees the claims and the
 * wrong guesses of all before it. They go in order of arrival, but for those from an account's
 * home. */
#ifndef SESSION_SERVER_JOIN_LOGINS_H
#define SESSION_SERVER_JOIN_LOGINS_H

#include "session/server/core/state.h"
#include "wire/message.h"

/* Does nothing unless the config asks for logins. Close them even if this fails. */
bool logins_open(pt_session *session, const pt_session_config *config, pt_error *error);
/* Waits for the hash in hand, and for the file. */
void logins_close(pt_session *session);
/* Ends, now or in a later poll, by dropping the peer or with admission_proceed(). */
void logins_begin(pt_session *session, server_peer *peer, message *hello);
/* Runs the game's handlers, so call it inside peer_lifecycle_hold(). */
void logins_poll(pt_session *session);
/* True while a thread has work in hand. */
bool logins_working(const pt_session *session);

#endif
