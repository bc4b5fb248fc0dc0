/* Answers LAN searches for this session. */
#ifndef SESSION_SERVER_ADVERTISE_H
#define SESSION_SERVER_ADVERTISE_H

#include "session/server/core/state.h"

/* These two require `session->advertiser`. */
void advertise_poll(pt_session *session);
pt_socket advertise_socket(const pt_session *session);
void advertise_close(pt_session *session);

#endif
