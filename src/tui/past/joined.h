/* One history made of the dashboard's own capture and the spans that it has fetched.
 *
 * Between its blocks there can be gaps, where nobody has any data, and missing times, which the
 * session's history covers but which have not been fetched. */
#ifndef TUI_PAST_JOINED_H
#define TUI_PAST_JOINED_H

#include "tui/past/outline.h"

/* A keyframe and the blocks that follow it. */
typedef struct joined_segment {
    history blocks;
    time_range known; /* there is no other moment in this time */
    size_t bytes;
    bool fetched; /* otherwise the dashboard captured it, on an earlier visit */
} joined_segment;

/* Start with only `own` and `stored` filled in. */
typedef struct joined {
    const history *own; /* it may grow at its end and lose its start at any time */
    const outline *stored;
    joined_segment *segments; /* oldest first */
    size_t count, bytes;

    history all;      /* shares its messages with `own` and the segments */
    time_range *held; /* what `all` has in full, oldest first */
    size_t held_count;
    bool is_current;
    uint64_t own_dropped, own_count; /* when `all` was made */
} joined;

/* Valid until `own` or the segments change. */
const history *joined_history(joined *self);
/* Takes the blocks of a span that was fetched for a missing time, and has all moments of `known`.
 */
void joined_add(joined *self, history *span, time_range known);
/* Takes the blocks of `own`, so that they outlast their capture. */
void joined_keep(joined *self, history *own);
void joined_remove(joined *self, size_t position);
/* Removes every segment. */
void joined_clear(joined *self);

/* The first or the last missing part of a range; empty if there is none. */
time_range joined_first_missing(joined *self, time_range within);
time_range joined_last_missing(joined *self, time_range within);
/* What must be fetched before a seek finds the last moment at or before a time, or else the first
 * moment; empty if nothing. */
time_range joined_needed_for(joined *self, int64_t time_ms);
/* The segment that a moment is in; NULL if it is in none, as when it is in `own`. */
const joined_segment *joined_segment_at(const joined *self, int64_t moment_ms);
/* The blocks around a time that have nothing missing between them. They are not copied. */
history joined_unbroken_at(joined *self, int64_t time_ms);

#endif
