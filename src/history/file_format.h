/* The layout of a recording: a signature, then each block as a header and compressed bytes. See
 * docs/spec/recording-format.md. */
#ifndef HISTORY_FILE_FORMAT_H
#define HISTORY_FILE_FORMAT_H

#include "history/history.h"

#define RECORDING_SIGNATURE "\x89PTREC\r\n"

enum {
    RECORDING_VERSION = 1,
    SIGNATURE_SIZE = 8,
    RECORDING_HEADER_SIZE = 12,
    BLOCK_HEADER_SIZE = 40
};

typedef struct block_header {
    block info; /* its flags and times */
    uint32_t size, stored_size, checksum;
} block_header;

uint64_t little_endian_read(const uint8_t *data, size_t size);
void little_endian_append(buffer *out, uint64_t number, size_t size);

void recording_header_append(buffer *out);
/* Appends a header and the compressed messages. False if they are too large or memory runs out. */
bool stored_block_append(buffer *out, const block *info, const buffer *messages);
/* The same, about 7% smaller in twice the time. */
bool stored_block_append_smaller(buffer *out, const block *info, const buffer *messages);
/* False unless these bytes are a valid header. */
bool block_header_read(const uint8_t data[BLOCK_HEADER_SIZE], block_header *out);
bool stored_block_is_intact(const block_header *header, const uint8_t *stored);
/* Replaces `out` with the messages. */
bool stored_block_unpack(const block_header *header, const uint8_t *stored, buffer *out);

#endif
