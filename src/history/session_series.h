/* The figures of the whole session at each moment, read out of a history a little at a time.
 *
 * They are kept by segment: a keyframe and the blocks that follow it. A segment is known by its
 * time, so the history may gain or lose segments anywhere between two calls. */
#ifndef HISTORY_SESSION_SERIES_H
#define HISTORY_SESSION_SERIES_H

#include "history/history.h"

typedef enum session_figure {
    FIGURE_PLAYERS,
    FIGURE_WORST_RTT,
    FIGURE_MEDIAN_RTT,
    FIGURE_WORST_LOSS,
    FIGURE_MEDIAN_LOSS,
    FIGURE_OUT,
    FIGURE_IN,
    FIGURE_TICK,
    FIGURE_CPU,
    FIGURE_MEMORY,
    FIGURE_COUNT
} session_figure;

typedef struct session_sample {
    int64_t time_ms;
    float figures[FIGURE_COUNT]; /* NAN if unknown */
} session_sample;

typedef struct series_segment {
    int64_t first_ms;
    session_sample *samples; /* oldest first; one for each moment that has been read */
    size_t count;

    size_t blocks_read, offset; /* where reading continues */
    bool closed;                /* all of it was read, and `links` is freed */
    bool links_changed;
    session_sample next; /* the moment being read */
    id_map links;
} series_segment;

/* Zeroed, it is empty. */
typedef struct session_series {
    series_segment *segments; /* oldest first */
    size_t count;

    buffer loaded; /* a block from a file, and its offset there */
    uint64_t loaded_offset;
} session_series;

typedef enum series_progress { SERIES_COMPLETE, SERIES_PARTIAL, SERIES_NO_MEMORY } series_progress;

/* Reads about `budget` bytes of what is missing between two times, the newest segment first. What
 * was read stays, even once the history has dropped it, until it is far from the times asked for.
 * If memory runs out, the series is emptied. */
series_progress session_series_read(session_series *self, const history *past, int64_t from_ms,
                                    int64_t until_ms, size_t budget);
void session_series_free(session_series *self);

#endif
