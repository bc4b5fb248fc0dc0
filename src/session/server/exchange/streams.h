/* The server's side of input and snapshot streams. */
#ifndef SESSION_SERVER_EXCHANGE_STREAMS_H
#define SESSION_SERVER_EXCHANGE_STREAMS_H

#include "session/server/exchange/exchange_state.h"

void streams_on_want(const server_exchange *self, peer_exchange *from, message *in);
void streams_on_inputs(server_exchange *self, peer_exchange *from, message *in);
void streams_send(const server_exchange *self, peer_exchange *to);

#endif
