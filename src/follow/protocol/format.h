/* Recognises a server's compression and checksum from its datagrams, and reads and writes them.
 * ENet negotiates neither, so each possibility is tried until the commands fill the datagram. */
#ifndef FOLLOW_PROTOCOL_FORMAT_H
#define FOLLOW_PROTOCOL_FORMAT_H

#include "net/enet/datagram.h"

enum {
    FORMAT_NO_SLOT = ENET_PROTOCOL_MAXIMUM_PEER_ID, /* a connect's; every real one is lower */
    FORMAT_SESSIONS = 4,
    FORMAT_DISCONNECT_SIZE = 16,
    FORMAT_DISCONNECT_SEQUENCE = 0x7FFF /* ENet ignores it in a disconnect, and only echoes it */
};

typedef struct format_detector format_detector;

typedef struct parsed_datagram {
    uint16_t slot; /* the receiver's number for the connection */
    uint8_t session;
    bool compressed, has_time;
    uint16_t time;
    const uint8_t *raw;
    size_t size;
    /* The rest is set when the body is read. */
    bool has_checksum;
    datagram_body body;
} parsed_datagram;

format_detector *format_create(void);
void format_destroy(format_detector *self);

/* False if it is too short. `out` points into `data`. */
bool format_read_header(const uint8_t *data, size_t size, parsed_datagram *out);
/* Only the server's datagrams decide the format, since anyone can send to the server. */
bool format_read_server_body(format_detector *self, parsed_datagram *datagram);
/* ENet acts on the commands before a malformed one, so this body need not be well formed. */
bool format_read_player_body(format_detector *self, bool has_checksum, parsed_datagram *datagram);
/* Leaves it unread. Its kind is 0 if there is none. */
datagram_command format_first_command(parsed_datagram *datagram);
/* Whether it starts with a whole DTLS 1.0 or 1.2 record. */
bool format_is_dtls(const uint8_t *data, size_t size);

bool format_knows_compression(const format_detector *self);
/* Call it when the server has sent a connection something compressed that could not be read. */
void format_forget_compression(format_detector *self);
/* Whether the server's datagrams have a checksum; `otherwise` if it has sent none. */
bool format_has_checksum(const format_detector *self, bool otherwise);
/* Returns the size of the commands, or 0 if no known compression gives any. */
size_t format_decompress(format_detector *self, const uint8_t *data, size_t size,
                         datagram_body *out);

/* ENet computes a CRC-32 with the connection's id in the checksum's place. These two take a
 * datagram whose commands have not been read yet. */
bool format_crc32_matches(const parsed_datagram *datagram, uint32_t connect_id);
/* The only id for which the datagram's checksum is a CRC-32. */
uint32_t format_solve_connect_id(const parsed_datagram *datagram);

typedef struct disconnect_datagram {
    uint16_t slot;
    uint8_t session;
    bool wants_ack, crc32;
    uint32_t connect_id, code;
} disconnect_datagram;

/* Returns the size. It is not compressed, which every ENet accepts. */
size_t format_write_disconnect(const disconnect_datagram *wanted,
                               uint8_t out[FORMAT_DISCONNECT_SIZE]);

#endif
