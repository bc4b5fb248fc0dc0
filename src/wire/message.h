/* The envelope of every peertop message, for admins and players alike: `[type, {key: value}]`.
 * Keys are small integers. A reader skips keys that it does not know, and treats a missing or
 * null key as absent. */
#ifndef WIRE_MESSAGE_H
#define WIRE_MESSAGE_H

#include "peertop/codec.h"

enum { MESSAGE_KEYS = 23 }; /* keys run from 0 to 22, so a map's count is one byte to patch */

/* A message being written. Put each key at most once. */
typedef struct draft {
    pt_writer *writer;
    size_t map_at;
} draft;

draft message_begin(pt_writer *writer, unsigned type);
/* Writes a key, and returns the writer for its value. */
pt_writer *put_key(draft out, unsigned key);
void put_uint(draft out, unsigned key, uint64_t value);
void put_int(draft out, unsigned key, int64_t value);
void put_bool(draft out, unsigned key, bool value);
void put_bytes(draft out, unsigned key, const void *data, size_t size);
/* Leaves the key out when the text is NULL. */
void put_text(draft out, unsigned key, const char *text);
/* A figure is a measurement that is negative if unknown; then the key is left out. */
void put_figure(draft out, unsigned key, double figure);

/* A message that was read. It points into the reader's data. A value of the wrong type
 * reads as zero; see message_ok(). */
typedef struct message {
    uint64_t type;
    pt_reader whole; /* all of its bytes */
    bool failed;
    uint32_t present;
    pt_reader values[MESSAGE_KEYS];
} message;

/* Reads the next message in a sequence. False at the end, or if it is malformed: see
 * reader->failed. */
bool message_read(pt_reader *reader, message *out);
bool message_has(const message *in, unsigned key);
/* True if every value read so far, through get_key() too, had the type asked for. */
bool message_ok(const message *in);
/* The reader of one value; for an absent key, NULL. */
pt_reader *get_key(message *in, unsigned key);
/* For an absent key these return 0, false, PT_UNKNOWN and "". */
uint64_t get_uint(message *in, unsigned key);
int64_t get_int(message *in, unsigned key);
bool get_bool(message *in, unsigned key);
double get_figure(message *in, unsigned key);
/* Copies the text, truncated to fit, and returns `out`. */
const char *get_text(message *in, unsigned key, char *out, size_t capacity);
/* False unless the key holds exactly `size` bytes. */
bool get_bytes(message *in, unsigned key, void *out, size_t size);

/* What put_text(), get_text() and get_bytes() do, for an item that has no key. */
void write_string(pt_writer *writer, const char *text);
const char *read_string(pt_reader *reader, char *out, size_t capacity);
bool read_exactly(pt_reader *reader, void *out, size_t size);

#endif
