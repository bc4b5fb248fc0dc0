/* A session's past: a row of blocks of messages, in memory or in a file.
 *
 * A moment is one status from the session and all that follows until the next. It is named by its
 * time on the session's clock, nudged where need be so that times always rise. A keyframe holds a
 * whole mirror, and the blocks after it hold what changed. */
#ifndef HISTORY_HISTORY_H
#define HISTORY_HISTORY_H

#include "base/buffer.h"
#include "mirror/history_messages.h"
#include "os/file.h"

/* Moments further apart than this have a gap between them: the session was not heard. */
enum { HISTORY_GAP_MS = 2500 };

/* These numbers are stored. */
typedef enum block_flag {
    BLOCK_KEYFRAME = 1,
    BLOCK_EVENTS = 2, /* the events have grown, if only by a first sync */
    BLOCK_NEWS = 4,   /* something happened at this time */
    BLOCK_ALERT = 8,
    BLOCK_END = 16 /* only in a file: it was closed here */
} block_flag;

typedef struct block {
    unsigned flags;
    int64_t first_ms, last_ms; /* the moment that it begins in, and the one that it ends in */
    buffer messages;           /* empty if they are in the file */
    uint64_t offset;           /* in the file */
} block;

/* Zeroed, it is empty. */
typedef struct history history;
struct history {
    block *blocks;
    size_t count;
    uint64_t dropped; /* blocks that have left the front */
    /* For one that is in a file: replaces `out` with a block's messages. */
    bool (*load)(const history *self, const block *wanted, buffer *out);
    os_file *file;
};

void history_drop(history *self, size_t count);
/* Both need a block. */
int64_t history_first_ms(const history *self);
int64_t history_last_ms(const history *self);
/* Whether a gap comes before the block at this position. */
bool history_gap_before(const history *self, size_t position);

/* The mirror as it was at one moment. Start with only `of`, and perhaps `wanted`, filled in. */
typedef struct playhead {
    const history *of;
    bool (*wanted)(void *user, message *in); /* passes over the others, for speed; may be NULL */
    void *user;
    session_mirror *state; /* replaced or changed by each move */
    int64_t at_ms;
    int64_t next_ms; /* of the moment after, when it last moved; 0 if there was none */
    bool unreadable; /* the file has changed, and `state` is not to be trusted */

    uint64_t serial, loaded; /* blocks, counted from 1 with the dropped ones */
    size_t offset;
    buffer cache;
} playhead;

/* To the last moment at or before a time, or else to the first. The history needs a block. */
void playhead_seek(playhead *self, int64_t time_ms);
/* To the first moment, from `time_ms` on, at which the mirror had the event with this id. */
void playhead_seek_event(playhead *self, pt_id id, int64_t time_ms);
/* To the next or the previous moment with an event. False, staying put, if there is none. */
bool playhead_next_event(playhead *self);
bool playhead_previous_event(playhead *self);
void playhead_free(playhead *self);

#endif
