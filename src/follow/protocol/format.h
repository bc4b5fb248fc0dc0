/* Recognises a server's compression and checksum from its datagrams, and reads and writes them.
 * ENet negotiates neither, so each possibility is tried until the commands fill the datagram. */
#ifndef FOLLOW_PROTOCOL_FORMAT_H
#define FOLLOW_PROTOCOL_FORMAT_H

#include "net/enet/datagram.h"

enum {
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
    /* The rest is set by format_read_body(). */
    bool has_checksum;
    datagram_body body;
} parsed_datagram;

format_detector *format_create(void);
void format_destroy(format_detector *self);

/* False if it is too short. `out` points into `data`. */
bool format_read_header(const uint8_t *data, size_t size, parsed_datagram *out);
/* Only the server's datagrams decide the format, since anyone can send to the server. */
bool format_read_body(format_detector *self, bool from_server, parsed_datagram *datagram);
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
