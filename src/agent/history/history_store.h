/* Turns the messages of the history's console into a ring of recordings. It can block on the disk,
 * so it runs on a thread of its own and knows nothing of the agent. */
#ifndef AGENT_HISTORY_HISTORY_STORE_H
#define AGENT_HISTORY_HISTORY_STORE_H

#include "history/ring_writer.h"

typedef struct history_store history_store;

/* What the game's thread hands over at once, and what it learns from that. */
typedef struct history_batch {
    history_store *store;
    buffer messages;
    int64_t wall_ms, uptime_ms;
    bool after_stall; /* moments were left out before it, because too many batches were waiting */

    bool needs_welcome; /* the mirror is incomplete, and must be sent everything again */
    pt_error trouble;   /* why nothing is being written; "" if all is well */
} history_batch;

/* It does not touch the disk. NULL if memory runs out. */
history_store *history_store_create(const char *folder, ring_limits limits);
void history_store_take(history_store *self, history_batch *batch);
void history_store_destroy(history_store *self);

#endif
