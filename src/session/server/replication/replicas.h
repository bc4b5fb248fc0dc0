/* Tracks who observes each record, which version each has, and what must still be sent. */
#ifndef SESSION_SERVER_REPLICATION_REPLICAS_H
#define SESSION_SERVER_REPLICATION_REPLICAS_H

#include <utlist.h>

#include "session/common/record_messages.h"
#include "session/server/core/state.h"

enum { CACHE_LINE = 64 };
enum { MISMATCHES_TO_DIVERGE = 2 }; /* consecutive wrong hashes for one record */

/* Loads memory into the cache. It reads nothing, so `size` may run past the end. */
static inline void prefetch(const void *start, size_t size)
{
    uintptr_t end = (uintptr_t)start + size;
    for (uintptr_t at = (uintptr_t)start & ~(uintptr_t)(CACHE_LINE - 1); at < end; at += CACHE_LINE)
        __builtin_prefetch((const void *)at); // NOLINT(performance-no-int-to-ptr)
}

/* Call before setting either of the record's `_changed` flags. */
static inline void replicas_queue_commit(pt_session *session, server_record *record)
{
    if (!record->values_changed && !record->observers_changed)
        DL_APPEND2(session->changed, record, prev_changed, next_changed);
}

/* Has the next commit review who observes the record. */
void replicas_mark_changed(pt_session *session, server_record *record);
/* Moves the record to that list, or with NULL out of any, and marks it as changed. */
void replicas_set_audience(pt_session *session, server_record *record, server_record **audience);

/* Finds or creates the replica. If memory runs out, drops the peer and returns NULL. */
replica *replica_ensure(server_peer *peer, server_record *record);
replica *replica_find(const server_peer *peer, pt_id record);
void replica_remove(replica *copy);
/* Moves it to the end of one of its peer's queues. A NULL queue takes it out of them all. */
void replica_queue(replica *copy, replica **queue);
void replica_acknowledge(server_peer *peer, record_head ack);
void replica_clear_mismatches(replica *copy);
/* Prefetches what serving the peer will read. With thousands of peers, none of it is cached. */
void replicas_prefetch(const server_peer *peer);
void replicas_release(pt_session *session, server_peer *peer);

#endif
