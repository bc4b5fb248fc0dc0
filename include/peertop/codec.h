/* A bounded reader and writer for definite-length CBOR (RFC 8949) that never allocate.
 *
 * Both have a sticky error: after a failure every call does nothing and every read gives zero, so
 * a caller may work through a whole message and look at `failed` once. */
#ifndef PEERTOP_CODEC_H
#define PEERTOP_CODEC_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PT_MAX_NESTING = 16 };

typedef struct pt_writer {
    uint8_t *data;
    size_t capacity;
    size_t size;
    bool failed; /* something did not fit */
} pt_writer;

typedef struct pt_reader {
    const uint8_t *data; /* what is still unread */
    size_t size;
    bool failed; /* cut short, malformed, or not of the type asked for */
} pt_reader;

typedef enum pt_item {
    PT_ITEM_END,
    PT_ITEM_UINT,
    PT_ITEM_NEGATIVE,
    PT_ITEM_BYTES,
    PT_ITEM_TEXT,
    PT_ITEM_ARRAY,
    PT_ITEM_MAP,
    PT_ITEM_BOOL,
    PT_ITEM_NULL,
    PT_ITEM_FLOAT,
    PT_ITEM_OTHER
} pt_item;

PT_API pt_writer pt_writer_over(void *data, size_t capacity);
PT_API void pt_write_uint(pt_writer *writer, uint64_t value);
PT_API void pt_write_int(pt_writer *writer, int64_t value);
PT_API void pt_write_bool(pt_writer *writer, bool value);
PT_API void pt_write_null(pt_writer *writer);
/* Takes four bytes where that loses nothing, otherwise eight. */
PT_API void pt_write_float(pt_writer *writer, double value);
PT_API void pt_write_bytes(pt_writer *writer, const void *data, size_t size);
/* The text must be UTF-8: a reader refuses anything else. */
PT_API void pt_write_text(pt_writer *writer, const char *text, size_t size);
/* Follow these with `count` items, or with `count` keys each before its value. */
PT_API void pt_write_array(pt_writer *writer, size_t count);
PT_API void pt_write_map(pt_writer *writer, size_t count);

PT_API pt_reader pt_reader_over(const void *data, size_t size);
PT_API pt_item pt_peek(const pt_reader *reader);
PT_API uint64_t pt_read_uint(pt_reader *reader);
PT_API int64_t pt_read_int(pt_reader *reader);
PT_API bool pt_read_bool(pt_reader *reader);
/* Takes the next item and returns true if it is null; otherwise takes nothing. */
PT_API bool pt_read_null(pt_reader *reader);
/* Accepts a float of any width, or an integer. */
PT_API double pt_read_float(pt_reader *reader);
/* These point into the reader's data, and never return NULL. Text is valid UTF-8, unterminated. */
PT_API const uint8_t *pt_read_bytes(pt_reader *reader, size_t *size);
PT_API const char *pt_read_text(pt_reader *reader, size_t *size);
/* The count is never more than the bytes that remain, so it is safe to loop on. */
PT_API size_t pt_read_array(pt_reader *reader);
PT_API size_t pt_read_map(pt_reader *reader);
/* Passes over one whole item, nested at most PT_MAX_NESTING deep. */
PT_API void pt_skip(pt_reader *reader);

#ifdef __cplusplus
}
#endif
#endif
