/* Answers LAN searches for this session. */
#ifndef SESSION_SERVER_ADVERTISE_H
#define SESSION_SERVER_ADVERTISE_H

#include "peertop/session.h"

void advertise_poll(pt_session *session);
void advertise_close(pt_session *session);

#endif
