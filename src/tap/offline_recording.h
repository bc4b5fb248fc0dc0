/* Writes an offline agent's messages to a recording, by way of a mirror, as `record` does. */
#ifndef TAP_OFFLINE_RECORDING_H
#define TAP_OFFLINE_RECORDING_H

#include "history/history_capture.h"
#include "history/recorder.h"

typedef struct offline_recording {
    const char *path;
    bool replace;
    session_mirror *mirror;
    history_capture unwritten;
    recorder file;
    bool is_created; /* not before the first write, so that a bad capture replaces nothing */
    bool failed;
    pt_error error;
} offline_recording;

/* `self` must not move, and the path must outlive it. */
void offline_recording_open(offline_recording *self, const char *path, bool replace);
/* An offline_config's `write`. On failure it sets `failed` and `error`. */
void offline_recording_write(void *self, const uint8_t *messages, size_t size);
/* Without `keep`, it creates no file, but does finish one that it has already created. */
bool offline_recording_close(offline_recording *self, bool keep, pt_error *error);

#endif
