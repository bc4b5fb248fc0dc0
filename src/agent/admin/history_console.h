/* The console that feeds the session's history. It has no connection and is not among the agent's
 * consoles: once a second its messages are queued for the thread that writes them. */
#ifndef AGENT_ADMIN_HISTORY_CONSOLE_H
#define AGENT_ADMIN_HISTORY_CONSOLE_H

#include "agent/core/console_io.h"
#include "agent/history/history_store.h"

enum { THINNED_TABLES = 2 }; /* the peers, then the records */

typedef struct history_console {
    console console;
    history_store *store;
    workqueue queue;
    size_t queued_bytes;
    history_batch *batch; /* being filled, or waiting to be queued again; or NULL */
    uint64_t next_moment_ms;
    bool unfinished; /* the last update could not send everything */
    bool stalled, in_trouble;
    bool needs_welcome;
    size_t before_welcome; /* how many of the queued batches are older than the last welcome */
    /* The seconds since the last pass, and between passes. */
    size_t waited_s[THINNED_TABLES], interval_s[THINNED_TABLES];
} history_console;

/* Takes ownership of `folder`, unless it returns false because memory ran out. */
bool history_console_open(pt_agent *agent, char *folder, ring_limits limits);
/* These two do nothing unless it is open. */
void history_console_update(pt_agent *agent);
/* Adds a last moment, and waits a short time at most for it to be written. */
void history_console_close(pt_agent *agent);

#endif
