/* Writes down all that happens to a mirror, as a history of bounded age and size. */
#ifndef HISTORY_HISTORY_CAPTURE_H
#define HISTORY_HISTORY_CAPTURE_H

#include "history/history.h"

typedef struct keeper {
    history kept;
    /* With neither bound, the caller takes blocks away: see recorder_append(). */
    int64_t span_ms;
    size_t most_bytes;
    bool too_large; /* one keyframe would take over half of `most_bytes`, so nothing is kept */

    model *mirror;
    bool lost;
    bool rejoined; /* the link is new, and has not brought the roster yet */
    int64_t moment_ms, keyframe_ms;
    uint64_t incarnation;
    size_t keyframe_bytes, change_bytes;
    pt_id last_event;
} keeper;

/* The keeper must stay where it is, and the mirror outlive it. */
void keeper_start(keeper *self, model *mirror, int64_t span_ms, size_t most_bytes);
/* Call it often. A gap that never ends is then marked too. */
void keeper_note_link(keeper *self, bool live);
void keeper_stop(keeper *self);
/* The memory that its history takes. */
size_t keeper_bytes(const keeper *self);

#endif
