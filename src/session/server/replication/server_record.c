#include "session/server/replication/server_record.h"

#include <stdlib.h>
#include <utlist.h>

#include "session/common/fields.h"
#include "session/schema/schema.h"
#include "session/server/core/agent_bridge.h"
#include "session/server/core/server_peer.h"
#include "session/server/replication/desync_diff.h"
#include "session/server/replication/parties.h"
#include "session/server/replication/replicas.h"

static server_record *find(const pt_session *session, pt_id id)
{
    return session ? id_map_find(&session->records, id) : NULL;
}

static void release(server_record *record)
{
    values_release(record->values, record->type->count);
    free(record->history);
    free(record);
}

server_record *server_record_add(pt_session *session, pt_id id, int type, server_peer *owner,
                                 const pt_value *values)
{
    const record_type *definition = schema_type(session->schema, type);
    if (!definition || id_map_count(&session->records) >= PT_MAX_RECORDS)
        return NULL;
    size_t per_field = sizeof(pt_value) + sizeof(uint64_t); /* a value, and its `changed_at` */
    server_record *record = calloc(1, sizeof *record + definition->count * per_field);
    if (!record)
        return NULL;
    record->type = definition;
    record->changed_at = (uint64_t *)(void *)(record->values + definition->count);
    bool copied = fields_copy(definition, record->values, values);
    record->entry.id = copied && !id ? ++session->last_record : id;
    if (!copied || !id_map_add(&session->records, &record->entry)) {
        release(record);
        return NULL;
    }
    record->view = (pt_record){.id = record->entry.id, .type = type, .values = record->values};
    bool shared = session->schema->types[type].audience == PT_SEEN_BY_ALL;
    replicas_set_audience(session, record, shared ? parties_choose(session, type, owner) : NULL);
    record->values_changed = true;
    session_note_change(session);
    if (owner)
        server_record_set_owner(session, record, owner);
    return record;
}

pt_id pt_session_add_record(pt_session *session, int type, pt_id owner, const pt_value *values)
{
    if (!session)
        return 0;
    server_peer *peer = server_peer_find_player(session, owner);
    const server_record *record =
        owner && !peer ? NULL : server_record_add(session, 0, type, peer, values);
    return record ? record->entry.id : 0;
}

/* Only a RECORD message names the owner, so the whole record is resent to every observer. */
void server_record_set_owner(pt_session *session, server_record *record, server_peer *owner)
{
    if (record->owner)
        DL_DELETE2(record->owner->owned, record, prev_owned, next_owned);
    DL_APPEND2(owner->owned, record, prev_owned, next_owned);
    record->owner = owner;
    record->view.owner = owner->entry.id;
    record->write_sequence = 0;
    replicas_mark_changed(session, record);
    replica_ensure(owner, record);
    for (replica *copy = record->replicas; copy; copy = copy->next_sibling)
        replica_queue(copy, &copy->peer->to_send_whole);
}

const pt_record *pt_session_next_record(const pt_session *session, pt_id after)
{
    if (!session)
        return NULL;
    const server_record *record = id_map_find(&session->records, after);
    record = record ? id_map_next(record) : id_map_first(&session->records);
    return record ? &record->view : NULL;
}

const pt_record *pt_session_record(const pt_session *session, pt_id id)
{
    const server_record *record = find(session, id);
    return record ? &record->view : NULL;
}

const pt_record *pt_session_player_record(const pt_session *session, pt_id id)
{
    const server_peer *peer = session ? id_map_find(&session->peers, id) : NULL;
    return peer ? pt_session_record(session, peer->own_record) : NULL;
}

bool server_record_write(pt_session *session, server_record *record, size_t field, pt_value value)
{
    bool changed = false;
    if (field >= record->type->count || !fields_accept(&record->type->fields[field], &value) ||
        !value_store(&record->values[field], &value, &changed))
        return false;
    if (changed) {
        session_note_change(session);
        replicas_queue_commit(session, record);
        record->values_changed = true;
        record->changed_at[field] = record->view.version + 1;
    }
    return true;
}

bool pt_session_write(pt_session *session, pt_id id, size_t field, pt_value value)
{
    server_record *record = find(session, id);
    if (!record)
        return false;
    return server_record_write(session, record, field, value);
}

server_record *server_record_find(const pt_session *session, const server_peer *peer, pt_id id)
{
    return peer->owned && peer->owned->entry.id == id ? peer->owned : find(session, id);
}

static void list_observer(pt_session *session, server_record *record, pt_id id)
{
    server_peer *peer = server_peer_find_player(session, id);
    replica *copy = peer ? replica_ensure(peer, record) : NULL;
    if (copy)
        copy->listed = true;
}

bool pt_session_set_observers(pt_session *session, pt_id id, const pt_id *peers, size_t count)
{
    server_record *record = find(session, id);
    if (!record)
        return false;
    replicas_set_audience(session, record, peers ? NULL : &session->public_records);
    record->observers_chosen = true;
    if (!peers)
        return true;
    list_observer(session, record, record->view.owner);
    for (size_t i = 0; i < count; i++)
        list_observer(session, record, peers[i]);
    for (replica *copy = record->replicas, *next; copy; copy = next) {
        next = copy->next_sibling;
        if (copy->listed)
            copy->listed = false;
        else
            replica_remove(copy);
    }
    return true;
}

void server_record_remove(pt_session *session, server_record *record)
{
    session_note_change(session);
    while (record->replicas)
        replica_remove(record->replicas);
    replicas_set_audience(session, record, NULL);
    DL_DELETE2(session->changed, record, prev_changed, next_changed);
    if (record->owner)
        DL_DELETE2(record->owner->owned, record, prev_owned, next_owned);
    if (record->view.version > 0) /* the agent has not seen an uncommitted record */
        pt_agent_remove_record(session->agent, record->entry.id);
    id_map_remove(&session->records, &record->entry);
    release(record);
}

bool pt_session_remove_record(pt_session *session, pt_id id)
{
    server_record *record = find(session, id);
    if (record)
        server_record_remove(session, record);
    return record != NULL;
}

bool server_record_hash_at(const server_record *record, uint64_t version, uint32_t *hash)
{
    uint64_t newest = record->view.version;
    if (version == 0 || version > newest || newest - version > HASH_HISTORY)
        return false;
    if (version == newest) {
        *hash = record->hash;
        return true;
    }
    *hash = record->history ? record->history[version % HASH_HISTORY] : 0;
    return *hash != 0; /* 0 marks a gap left when memory ran out */
}

static void raise_version(server_record *record)
{
    if (record->view.version > 0 && !record->history)
        record->history = calloc(HASH_HISTORY, sizeof *record->history);
    if (record->history)
        record->history[record->view.version % HASH_HISTORY] = record->hash;
    record->view.version++;
    record->hash = fields_hash(record->values, record->type->count);
    for (replica *copy = record->replicas; copy; copy = copy->next_sibling) {
        if (!copy->queue || copy->queue == &copy->peer->in_flight)
            replica_queue(copy, &copy->peer->to_update);
        if (copy->watch)
            desync_diff_save_version(copy);
    }
}

static void replicate_to_all(pt_session *session, server_record *record)
{
    for (server_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer))
        if (peer->slot != PT_NO_SLOT)
            replica_ensure(peer, record);
}

void server_record_commit_all(pt_session *session)
{
    for (server_record *record = session->changed; record; record = record->next_changed) {
        if (record->values_changed)
            raise_version(record);
        if (record->observers_changed && record->seen_by_all)
            replicate_to_all(session, record);
        else if (record->observers_changed && record->audience)
            parties_replicate(session, record);
        agent_bridge_record(session, record);
        record->values_changed = record->observers_changed = false;
    }
    session->changed = NULL;
}
