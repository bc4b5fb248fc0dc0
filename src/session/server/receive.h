/* Dispatches the messages that players send, and checks each sender's authority. */
#ifndef SESSION_SERVER_RECEIVE_H
#define SESSION_SERVER_RECEIVE_H

#include "session/server/core/state.h"

void receive_packet(pt_session *session, server_peer *peer, const uint8_t *data, size_t size);

#endif
