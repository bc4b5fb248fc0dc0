/* Takes a session's state out of it, and puts it into another. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "session/server/core/state.h"

/* Peer ids mean nothing to another session, so an owner is known by name, or as the host. */
typedef struct saved_record {
    struct saved_record *prev, *next;
    pt_id id;
    int type;
    bool shared; /* with everyone, or with a party */
    bool observers_chosen, players_own, hosts;
    char *owner; /* NULL for the session */
    size_t count;
    pt_value values[];
} saved_record;

struct pt_saved {
    uint64_t schema_hash, room;
    pt_id last_record;
    pt_value settings[PT_MAX_SETTINGS], pending[PT_MAX_SETTINGS];
    saved_record *records;
};

static void release(saved_record *record)
{
    values_release(record->values, record->count);
    free(record->owner);
    free(record);
}

static bool store_all(pt_value *kept, const pt_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!value_store(&kept[i], &values[i], NULL))
            return false;
    return true;
}

/* Appends a copy that owns its text. */
static saved_record *append(saved_record **list, const saved_record *like, const pt_value *values)
{
    saved_record *record = calloc(1, sizeof *record + like->count * sizeof(pt_value));
    if (!record)
        return NULL;
    *record = *like;
    record->owner = like->owner ? text_duplicate(like->owner, PT_MAX_TEXT) : NULL;
    if ((like->owner && !record->owner) || !store_all(record->values, values, like->count)) {
        release(record);
        return NULL;
    }
    DL_APPEND(*list, record);
    return record;
}

static bool save_records(const pt_session *session, pt_saved *saved)
{
    for (const server_record *each = id_map_first(&session->records); each;
         each = id_map_next(each)) {
        const server_peer *owner = each->owner;
        saved_record like = {.id = each->entry.id,
                             .type = each->view.type,
                             .shared = each->audience != NULL,
                             .observers_chosen = each->observers_chosen,
                             .players_own = owner && owner->own_record == each->entry.id,
                             .hosts = owner && owner->slot == PT_HOST_SLOT,
                             .owner = owner ? owner->given_name : NULL,
                             .count = each->type->count};
        if (!append(&saved->records, &like, each->values))
            return false;
    }
    for (const saved_record *each = session->unclaimed; each; each = each->next)
        if (!append(&saved->records, each, each->values))
            return false;
    return true;
}

pt_saved *pt_session_save(const pt_session *session)
{
    if (!session)
        return NULL;
    pt_saved *saved = calloc(1, sizeof *saved);
    if (!saved)
        return NULL;
    saved->schema_hash = session->schema->hash;
    saved->room = session->room;
    saved->last_record = session->last_record;
    if (store_all(saved->settings, session->settings, PT_MAX_SETTINGS) &&
        store_all(saved->pending, session->pending, PT_MAX_SETTINGS) &&
        save_records(session, saved))
        return saved;
    pt_session_free_saved(saved);
    return NULL;
}

void pt_session_free_saved(pt_saved *saved)
{
    if (!saved)
        return;
    for (saved_record *each = saved->records, *next; each; each = next) {
        next = each->next;
        release(each);
    }
    values_release(saved->settings, PT_MAX_SETTINGS);
    values_release(saved->pending, PT_MAX_SETTINGS);
    free(saved);
}

/* Its other observers were peers of the old session, so a private record is left to its owner. */
static bool revive(pt_session *session, const saved_record *saved, pt_id id, server_peer *owner)
{
    if (saved->players_own && owner && pt_session_record(session, owner->own_record)) {
        for (size_t i = 0; i < saved->count; i++)
            if (!pt_session_write(session, owner->own_record, i, saved->values[i]))
                return false;
        return true;
    }
    const server_record *record = server_record_add(session, id, saved->type, owner, saved->values);
    if (!record)
        return false;
    if (saved->players_own && owner)
        owner->own_record = record->entry.id;
    if (saved->shared && !saved->observers_chosen && record->audience)
        return true; /* its type gave it to everyone, or to a party of this session */
    return pt_session_set_observers(session, record->entry.id,
                                    saved->shared ? NULL : &record->view.owner, 1);
}

static bool belongs_to(const saved_record *record, const server_peer *peer)
{
    if (record->hosts || peer->slot == PT_HOST_SLOT)
        return record->hosts && peer->slot == PT_HOST_SLOT;
    return peer->given_name && strcmp(record->owner, peer->given_name) == 0;
}

void saved_records_claim(pt_session *session, server_peer *peer)
{
    for (saved_record *each = session->unclaimed, *next; each; each = next) {
        next = each->next;
        if (belongs_to(each, peer) && revive(session, each, each->id, peer)) {
            DL_DELETE(session->unclaimed, each);
            release(each);
        }
    }
}

void saved_records_discard(pt_session *session, bool only_per_room)
{
    for (saved_record *each = session->unclaimed, *next; each; each = next) {
        next = each->next;
        if (!only_per_room || session->schema->types[each->type].per_room) {
            DL_DELETE(session->unclaimed, each);
            release(each);
        }
    }
}

static bool clear_for(pt_session *session, const pt_saved *saved)
{
    saved_records_discard(session, false);
    for (server_record *record = id_map_first(&session->records), *next; record; record = next) {
        next = id_map_next(record);
        if (!record->owner || record->owner->own_record != record->entry.id)
            server_record_remove(session, record);
    }
    if (session->room != saved->room)
        rooms_enter(session, saved->room);
    bool stored = store_all(session->settings, saved->settings, PT_MAX_SETTINGS) &&
                  store_all(session->pending, saved->pending, PT_MAX_SETTINGS);
    rooms_publish(session);
    return stored;
}

static bool restore_record(pt_session *session, const saved_record *record, pt_id id)
{
    if (!record->owner)
        return revive(session, record, id, NULL);
    saved_record *waiting = append(&session->unclaimed, record, record->values);
    if (waiting)
        waiting->id = id;
    return waiting != NULL;
}

bool pt_session_restore(pt_session *session, const pt_saved *saved, pt_restore how, pt_error *error)
{
    if (!check_not_null(session, error) || !check_not_null(saved, error))
        return false;
    if (saved->schema_hash != session->schema->hash)
        return fail(error, "the state was saved under another schema");
    pt_id reached = session->last_record;
    session->last_record = MAX(reached, saved->last_record);
    bool ok = how == PT_RESTORE_ADD || clear_for(session, saved);
    for (const saved_record *each = saved->records; ok && each; each = each->next)
        if (how == PT_RESTORE_OVERWRITE || !each->players_own)
            ok = restore_record(session, each, each->id > reached ? each->id : 0);
    for (server_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer))
        if (server_peer_find_player(session, peer->entry.id))
            saved_records_claim(session, peer);
    return ok || fail(error, "the session had room for only a part of the saved state");
}
