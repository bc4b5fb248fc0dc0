/* Polls the transports, dispatches the messages that players send, and checks their authority. */
#ifndef SESSION_SERVER_RECEIVE_H
#define SESSION_SERVER_RECEIVE_H

#include "session/server/core/state.h"

/* Handles the messages that a freeze has held, if the game may now run. */
void receive_held(pt_session *session);

#endif
