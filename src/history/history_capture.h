/* Captures every change to a mirror, as a history of bounded age and size. */
#ifndef HISTORY_HISTORY_CAPTURE_H
#define HISTORY_HISTORY_CAPTURE_H

#include "history/history.h"

typedef struct history_capture {
    history past;
    /* If both limits are 0, the caller must remove blocks with history_drop(). */
    int64_t span_ms;
    size_t max_bytes;
    bool too_large;     /* one keyframe would take over half of `max_bytes`, so nothing is stored */
    bool out_of_memory; /* the capture has stopped; `past` is still valid */
    bool keyframe_wanted;    /* set it to make the next moment a keyframe */
    size_t min_change_bytes; /* set it to allow more between keyframes than the default */

    session_mirror *mirror;
    bool lost;
    bool reconnected; /* the connection is new, and the peer table has not arrived yet */
    int64_t moment_ms, keyframe_ms;
    uint64_t incarnation;
    size_t keyframe_bytes, change_bytes;
    pt_id last_event;
} history_capture;

/* `self` must not move, and the mirror must outlive the capture. */
void history_capture_start(history_capture *self, session_mirror *mirror, int64_t span_ms,
                           size_t max_bytes);
/* Starts with no limits, and with a keyframe at the next message, whose moment is later than
 * `after_ms`. The caller marks the gap. */
void history_capture_resume(history_capture *self, session_mirror *mirror, int64_t after_ms);
/* Call it regularly, with whether the session is connected, so that a gap that never ends is also
 * marked. False once memory has run out. */
bool history_capture_update(history_capture *self, bool live);
void history_capture_stop(history_capture *self);
/* The memory that the history uses. */
size_t history_capture_bytes(const history_capture *self);

#endif
