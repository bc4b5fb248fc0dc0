/* Reads a connect and the server's answer. Only the connect has the game's data, so it is
 * remembered until the answer. */
#ifndef FOLLOW_PROTOCOL_HANDSHAKE_H
#define FOLLOW_PROTOCOL_HANDSHAKE_H

#include "follow/protocol/connection.h"

typedef struct connect_attempt {
    uint32_t connect_id, connect_data;
    uint16_t port;
    uint8_t count;
    bool answered;
} connect_attempt;

/* Start with it zeroed. A new connect overwrites an old one with the same hash. */
typedef struct recent_connects {
    connect_attempt attempts[1 << 14];
} recent_connects;

/* Takes a datagram whose header has been read. The connect need not be in the server's format. */
bool handshake_read_connect(format_detector *format, const socket_address *player,
                            parsed_datagram *datagram, connection_id *out);
/* True once for a connect that keeps coming with no answer. */
bool handshake_note_connect(recent_connects *self, const connection_id *id);
/* Completes an id that was taken from the answer's header. Returns the number of channels, or 0 if
 * the answer is not valid. */
uint8_t handshake_read_answer(recent_connects *self, const datagram_command *answer,
                              connection_id *id);

#endif
