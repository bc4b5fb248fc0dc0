/* Writes down all that happens to a mirror, as a history of bounded age and size. */
#ifndef HISTORY_HISTORY_CAPTURE_H
#define HISTORY_HISTORY_CAPTURE_H

#include "history/history.h"

typedef struct history_capture {
    history past;
    /* With neither bound, the caller takes blocks away: see recorder_append(). */
    int64_t span_ms;
    size_t max_bytes;
    bool too_large; /* one keyframe would take over half of `max_bytes`, so nothing is kept */

    session_mirror *mirror;
    bool lost;
    bool reconnected; /* the link is new, and has not brought the roster yet */
    int64_t moment_ms, keyframe_ms;
    uint64_t incarnation;
    size_t keyframe_bytes, change_bytes;
    pt_id last_event;
} history_capture;

/* The keeper must stay where it is, and the mirror outlive it. */
void history_capture_start(history_capture *self, session_mirror *mirror, int64_t span_ms,
                           size_t max_bytes);
/* Call it often. A gap that never ends is then marked too. */
void history_capture_note_link(history_capture *self, bool live);
void history_capture_stop(history_capture *self);
/* The memory that its history takes. */
size_t history_capture_bytes(const history_capture *self);

#endif
