/* Noise over one reliable connection: each transport message is one Noise message. */
#ifndef NET_NOISE_CONN_H
#define NET_NOISE_CONN_H

#include "net/transport.h"
#include "peertop/codec.h"
#include "wire/noise.h"

typedef struct noise_conn {
    link_conn *conn;
    noise session;
} noise_conn;

/* Encrypts and sends the payload, as the next handshake message or as a transport message. */
bool noise_conn_send(noise_conn *self, const pt_writer *payload);
/* Decrypts a received message into `space`. The reader has failed if authentication did. */
pt_reader noise_conn_open(noise_conn *self, const uint8_t *data, size_t size,
                          uint8_t space[NOISE_MAX_MESSAGE]);

#endif
