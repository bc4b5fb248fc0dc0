/* Noise over one reliable connection: each transport message is one Noise message. */
#ifndef NET_NOISE_CONN_H
#define NET_NOISE_CONN_H

#include "net/transport.h"
#include "peertop/codec.h"
#include "wire/noise.h"

typedef struct secure_link {
    link_conn *conn;
    noise session;
} secure_link;

/* Sends what was written as the next handshake payload, or as a transport message. */
bool secure_send(secure_link *link, const pt_writer *payload);
/* Opens a received message into `space`. The reader has failed if it was not genuine. */
pt_reader secure_open(secure_link *link, const uint8_t *data, size_t size,
                      uint8_t space[NOISE_MAX_MESSAGE]);

#endif
