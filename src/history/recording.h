/* Opens a recording, which may be truncated or damaged, as a history. A folder that holds a ring
 * of recordings opens as one. */
#ifndef HISTORY_RECORDING_H
#define HISTORY_RECORDING_H

#include "history/history.h"

typedef struct recording {
    history past;           /* has at least one block */
    bool closed;            /* the file ends with a BLOCK_END */
    uint64_t damaged_bytes; /* skipped, before the last intact block */
    /* NULL unless it is a folder. Then `past` loads through this, and must not be copied. */
    struct ring_reader *ring;
} recording;

/* Reads the whole file once, to check it, but of a folder only the headers. After a failure there
 * is nothing to close. */
bool recording_open(const char *path, recording *out, pt_error *error);
/* The same, reading only the blocks' headers. Damage to a block's data shows when it is loaded. */
bool recording_open_unchecked(const char *path, recording *out, pt_error *error);
void recording_close(recording *self);
/* The `load` of a recording's history. */
bool recording_load(const history *self, const block *wanted, buffer *out);

#endif
