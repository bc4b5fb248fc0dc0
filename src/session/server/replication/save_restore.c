/* Saves a session's room, settings and records, and restores them into another session. */
#include <stdlib.h>

#include "base/util.h"
#include "session/common/fields.h"
#include "session/schema/schema.h"
#include "session/server/replication/rooms.h"
#include "session/server/replication/saved_records.h"
#include "session/server/replication/server_record.h"

struct pt_saved {
    uint64_t schema_hash, room;
    pt_id last_record;
    pt_value settings[PT_MAX_SETTINGS], pending[PT_MAX_SETTINGS];
    saved_record *records;
};

static bool save_records(const pt_session *session, pt_saved *saved)
{
    for (const server_record *each = id_map_first(&session->records); each;
         each = id_map_next(each)) {
        const server_peer *owner = each->owner;
        saved_record like = {.id = each->entry.id,
                             .type = each->view.type,
                             .shared = each->audience != NULL,
                             .observers_chosen = each->observers_chosen,
                             .is_player_record = owner && owner->own_record == each->entry.id,
                             .owned_by_host = owner && owner->slot == PT_HOST_SLOT,
                             .owner = owner ? owner->given_name : NULL,
                             .count = each->type->count};
        if (!saved_records_append(&saved->records, &like, each->values))
            return false;
    }
    for (const saved_record *each = session->unclaimed; each; each = each->next)
        if (!saved_records_append(&saved->records, each, each->values))
            return false;
    return true;
}

pt_saved *pt_session_save(const pt_session *session)
{
    pt_saved *saved = session ? calloc(1, sizeof *saved) : NULL;
    if (!saved)
        return NULL;
    saved->schema_hash = session->schema->hash;
    saved->room = session->room;
    saved->last_record = session->last_record;
    if (fields_store_all(saved->settings, session->settings, PT_MAX_SETTINGS) &&
        fields_store_all(saved->pending, session->pending, PT_MAX_SETTINGS) &&
        save_records(session, saved))
        return saved;
    pt_session_free_saved(saved);
    return NULL;
}

void pt_session_free_saved(pt_saved *saved)
{
    if (!saved)
        return;
    while (saved->records)
        saved_records_remove(&saved->records, saved->records);
    values_release(saved->settings, PT_MAX_SETTINGS);
    values_release(saved->pending, PT_MAX_SETTINGS);
    free(saved);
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
    bool stored = fields_store_all(session->settings, saved->settings, PT_MAX_SETTINGS);
    stored &= fields_store_all(session->pending, saved->pending, PT_MAX_SETTINGS);
    rooms_publish(session);
    return stored;
}

bool pt_session_restore(pt_session *session, const pt_saved *saved, pt_restore how, pt_error *error)
{
    if (!check_not_null(session, error) || !check_not_null(saved, error))
        return false;
    if (saved->schema_hash != session->schema->hash)
        return fail(error, "the state was saved under another schema");
    pt_id last_used = session->last_record;
    session->last_record = MAX(last_used, saved->last_record);
    bool ok = how == PT_RESTORE_ADD || clear_for(session, saved);
    for (const saved_record *each = saved->records; ok && each; each = each->next) {
        if (how != PT_RESTORE_OVERWRITE && each->is_player_record)
            continue;
        saved_record like = *each;
        like.id = each->id > last_used ? each->id : 0;
        ok = like.owner ? saved_records_append(&session->unclaimed, &like, each->values)
                        : saved_records_restore(session, each, like.id, NULL);
    }
    for (server_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer))
        if (peer->conn && peer->slot != PT_NO_SLOT)
            saved_records_claim(session, peer);
    if (!ok)
        return fail(error, "the session had room or memory for only a part of the saved state");
    return true;
}
