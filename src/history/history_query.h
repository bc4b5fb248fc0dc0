/* What a console can ask of the history that a session keeps. */
#ifndef HISTORY_HISTORY_QUERY_H
#define HISTORY_HISTORY_QUERY_H

#include "history/history.h"

enum { OUTLINE_MAX_BLOCKS = 4096 };

/* These numbers are part of the protocol. */
typedef enum query_kind {
    /* Blocks that start with a keyframe of the last moment at or before `from_ms`, or else of the
     * first, and end with the last moment at or before `to_ms`. */
    QUERY_SPAN,
    /* At most OUTLINE_MAX_BLOCKS blocks with times and flags but no messages, so they cannot be
     * played. They show what is covered, the gaps (history_gap_before()), and the events and alerts
     * (at a flagged block's `last_ms`). A narrower range gives a finer outline. */
    QUERY_OUTLINE,
    /* The figures of the whole session, as session_samples. */
    QUERY_FIGURES,
    QUERY_KINDS
} query_kind;

/* Apart from the times, zero means everything. */
typedef struct history_query {
    int64_t from_ms, to_ms; /* both included; INT64_MAX for up to the latest */
    query_kind kind;
    /* Of a span: samples about this far apart, each a keyframe, in place of every moment. Of
     * figures: at most two samples for each step, with the lowest and the highest of each. */
    uint32_t step_ms;

    /* The rest narrow a span. */
    pt_id peer;      /* of the peers, only this one, and those named `peer_name` */
    pt_id record;    /* of the records, only this one */
    unsigned tables; /* a TABLE_BIT for each. The status always comes, and types with records. */
    char peer_name[PT_MAX_TEXT + 1]; /* in any case */
    char type[PT_MAX_NAME + 1];      /* of the records, only those of the type with this name */
    /* Keyframes leave out what they tell of earlier times: the 60-second trends, when fields last
     * changed, and older events. So each event of the span comes once. With TABLE_EVENTS alone,
     * moments without an event are left out too, which is far quicker, and looks like gaps. */
    bool brief;
} history_query;

#endif
