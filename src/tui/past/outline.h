/* Which times a session's own history covers, and where its events are. */
#ifndef TUI_PAST_OUTLINE_H
#define TUI_PAST_OUTLINE_H

#include "history/history.h"

/* Both ends are included. Zeroed, it is empty. */
typedef struct time_range {
    int64_t from_ms, to_ms;
} time_range;

static inline bool range_is_empty(time_range range)
{
    return range.to_ms <= 0 || range.from_ms > range.to_ms;
}

time_range range_overlap(time_range a, time_range b);
/* The shortest range that has both. */
time_range range_around(time_range a, time_range b);

/* Zeroed, it covers nothing. */
typedef struct outline {
    history blocks; /* with times and flags, but no messages */
    /* The times between its gaps, oldest first. The last has no end if the history is growing. */
    time_range *stretches;
    size_t count;
} outline;

/* Takes ownership of the answer to a QUERY_OUTLINE. `present_ms` is the session's time when it was
 * asked for. */
void outline_replace(outline *self, history *blocks, int64_t present_ms);
void outline_free(outline *self);

/* The first covered, or uncovered, part of a range; empty if there is none. */
time_range outline_first_covered(const outline *self, time_range within);
time_range outline_first_uncovered(const outline *self, time_range within);
/* The uncovered time around `time_ms`; empty if that is covered. */
time_range outline_uncovered_at(const outline *self, int64_t time_ms);

#endif
