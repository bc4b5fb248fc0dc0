#include "session/server/replication/replicas.h"

#include <stdlib.h>
#include <utlist.h>

#include "session/server/core/server_peer.h"
#include "session/server/replication/desync_diff.h"

enum { FIELDS_PREFETCHED = 6 };

void replicas_mark_changed(pt_session *session, server_record *record)
{
    replicas_queue_commit(session, record);
    record->observers_changed = true;
}

void replicas_set_audience(pt_session *session, server_record *record, server_record **audience)
{
    if (record->audience)
        DL_DELETE2(*record->audience, record, prev_in_audience, next_in_audience);
    if (audience)
        DL_APPEND2(*audience, record, prev_in_audience, next_in_audience);
    record->audience = audience;
    record->seen_by_all = audience && audience == &session->public_records;
    replicas_mark_changed(session, record);
}

void replica_queue(replica *copy, replica **queue)
{
    if (copy->queue)
        DL_DELETE(*copy->queue, copy);
    copy->queue = queue;
    if (queue)
        DL_APPEND(*queue, copy);
}

static void replace_cached(server_peer *peer, const replica *out, replica *in)
{
    for (size_t i = 0; i < REPLICA_CACHE_SIZE; i++) {
        if (peer->replica_cache[i] == out) {
            peer->replica_cache[i] = in;
            return;
        }
    }
}

replica *replica_find(const server_peer *peer, pt_id record)
{
    for (size_t i = 0; i < REPLICA_CACHE_SIZE; i++)
        if (peer->replica_cache[i] && peer->replica_cache[i]->entry.id == record)
            return peer->replica_cache[i];
    return id_map_find(&peer->replicas, record);
}

void replicas_prefetch(const server_peer *peer)
{
    for (size_t i = 0; i < REPLICA_CACHE_SIZE; i++)
        if (peer->replica_cache[i])
            prefetch(peer->replica_cache[i], sizeof(replica));
    if (peer->owned)
        prefetch(peer->owned,
                 sizeof(server_record) + FIELDS_PREFETCHED * (sizeof(pt_value) + sizeof(uint64_t)));
}

replica *replica_ensure(server_peer *peer, server_record *record)
{
    replica *copy = id_map_find(&peer->replicas, record->entry.id);
    if (copy)
        return copy;
    copy = id_map_create(&peer->replicas, record->entry.id, sizeof *copy);
    if (!copy) {
        server_peer_drop(peer, PT_REASON_TRANSPORT_ERROR, "the session is out of memory");
        return NULL;
    }
    copy->peer = peer;
    copy->record = record;
    DL_APPEND2(record->replicas, copy, prev_sibling, next_sibling);
    replace_cached(peer, NULL, copy);
    replica_queue(copy, &peer->to_send_whole);
    return copy;
}

void replica_clear_mismatches(replica *copy)
{
    copy->peer->diverged -= copy->mismatches == MISMATCHES_TO_DIVERGE;
    copy->mismatches = 0;
}

static void detach(replica *copy)
{
    replica_clear_mismatches(copy);
    if (copy->watch)
        desync_diff_unwatch(copy);
    replica_queue(copy, NULL);
    replace_cached(copy->peer, copy, NULL);
    id_map_remove(&copy->peer->replicas, &copy->entry);
    DL_DELETE2(copy->record->replicas, copy, prev_sibling, next_sibling);
    copy->record = NULL;
}

/* Removals are sent first, so a lagging peer never holds more records than the server does. */
void replica_remove(replica *copy)
{
    detach(copy);
    if (!copy->serial) {
        free(copy);
        return;
    }
    copy->queue = &copy->peer->to_send_whole;
    DL_PREPEND(*copy->queue, copy);
}

void replica_acknowledge(server_peer *peer, record_head ack)
{
    replica *copy = replica_find(peer, ack.id);
    uint64_t version = ack.version;
    if (!copy || copy->queue == &peer->to_send_whole || copy->serial != ack.serial ||
        version <= copy->acknowledged || version > copy->record->view.version)
        return;
    copy->acknowledged = version;
    if (version == copy->record->view.version)
        replica_queue(copy, NULL);
}

void replicas_release(pt_session *session, server_peer *peer)
{
    for (replica *copy = id_map_first(&peer->replicas), *next; copy; copy = next) {
        next = id_map_next(copy);
        if (!copy->record->seen_by_all)
            replicas_mark_changed(session, copy->record);
        detach(copy);
        free(copy);
    }
    for (replica *removal = peer->to_send_whole, *next; removal; removal = next) {
        next = removal->next;
        free(removal);
    }
    peer->to_send_whole = NULL;
}
