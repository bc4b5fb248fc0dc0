/* Writes a history to a recording file. */
#ifndef HISTORY_RECORDER_H
#define HISTORY_RECORDER_H

#include "history/history.h"
#include "history/redact.h"

typedef struct recorder {
    const char *path;
    os_file *file;
    redactor redactor;
    int64_t last_ms; /* of the last block written; 0 before the first */
    bool failed;
    bool is_temporary; /* the caller removes the file if a write fails */
} recorder;

/* An existing file is refused unless `replace`. */
bool recorder_check_path(const char *path, bool replace, pt_error *error);
/* The file is private to the user. The path must outlive the recorder. */
bool recorder_open(recorder *self, const char *path, bool replace, bool hide_addresses,
                   pt_error *error);
/* Writes every block of a history, and returns when they are on disk. */
bool recorder_append(recorder *self, const history *from, pt_error *error);
/* Marks the file as finished, unless a write has failed, and closes it. */
bool recorder_close(recorder *self, pt_error *error);

#endif
