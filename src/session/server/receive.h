/* Dispatches the messages that players send, and checks each sender's authority. */
#ifndef SESSION_SERVER_RECEIVE_H
#define SESSION_SERVER_RECEIVE_H

#include "net/transport.h"

/* A link handler, whose `user` is the session. */
void receive_packet(void *user, link_conn *conn, const uint8_t *data, size_t size);

#endif
