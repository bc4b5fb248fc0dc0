/* The layout of a recording: a signature, then an entry for each block. See
 * docs/spec/recording-format.md. */
#ifndef HISTORY_FILE_FORMAT_H
#define HISTORY_FILE_FORMAT_H

#include "history/history.h"

#define RECORDING_SIGNATURE "\x89PTREC\r\n"

enum { RECORDING_VERSION = 1, SIGNATURE_SIZE = 8, RECORDING_HEAD_SIZE = 12, ENTRY_HEAD_SIZE = 40 };

typedef struct entry_head {
    block about; /* its flags and times */
    uint32_t size, stored_size, checksum;
} entry_head;

uint64_t little_endian_read(const uint8_t *data, size_t size);
void little_endian_append(buffer *out, uint64_t number, size_t size);

/* Appends a whole entry. False if the messages are too many, or memory runs out. */
bool entry_append(buffer *out, const block *about, const buffer *messages);
/* False unless these bytes are a sound head. */
bool entry_read_head(const uint8_t data[ENTRY_HEAD_SIZE], entry_head *out);
bool entry_is_whole(const entry_head *head, const uint8_t *stored);
/* Replaces `out` with the messages. */
bool entry_unpack(const entry_head *head, const uint8_t *stored, buffer *out);

#endif
