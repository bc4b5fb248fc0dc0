#include "session/server/replication/saved_records.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "base/text.h"
#include "session/common/fields.h"
#include "session/schema/schema.h"
#include "session/server/replication/server_record.h"

void saved_records_remove(saved_record **list, saved_record *record)
{
    DL_DELETE(*list, record);
    values_release(record->values, record->count);
    free(record->owner);
    free(record);
}

bool saved_records_append(saved_record **list, const saved_record *like, const pt_value *values)
{
    saved_record *record = calloc(1, sizeof *record + like->count * sizeof(pt_value));
    if (!record)
        return false;
    *record = *like;
    DL_APPEND(*list, record);
    record->owner = like->owner ? text_duplicate(like->owner, PT_MAX_TEXT) : NULL;
    if ((like->owner && !record->owner) || !fields_store_all(record->values, values, like->count)) {
        saved_records_remove(list, record);
        return false;
    }
    return true;
}

/* A private record goes to its owner alone, since its other observers were old peers. */
bool saved_records_restore(pt_session *session, const saved_record *saved, pt_id id,
                           server_peer *owner)
{
    if (saved->is_player_record && owner && pt_session_record(session, owner->own_record)) {
        for (size_t i = 0; i < saved->count; i++)
            if (!pt_session_write(session, owner->own_record, i, saved->values[i]))
                return false;
        return true;
    }
    const server_record *record = server_record_add(session, id, saved->type, owner, saved->values);
    if (!record)
        return false;
    if (saved->is_player_record && owner)
        owner->own_record = record->entry.id;
    if (saved->shared && !saved->observers_chosen && record->audience)
        return true; /* its type gave it to everyone, or to a party of this session */
    return pt_session_set_observers(session, record->entry.id,
                                    saved->shared ? NULL : &record->view.owner, 1);
}

static bool belongs_to(const saved_record *record, const server_peer *peer)
{
    if (record->owned_by_host || peer->slot == PT_HOST_SLOT)
        return record->owned_by_host && peer->slot == PT_HOST_SLOT;
    return peer->given_name && strcmp(record->owner, peer->given_name) == 0;
}

void saved_records_claim(pt_session *session, server_peer *peer)
{
    for (saved_record *each = session->unclaimed, *next; each; each = next) {
        next = each->next;
        if (belongs_to(each, peer) && saved_records_restore(session, each, each->id, peer))
            saved_records_remove(&session->unclaimed, each);
    }
}

void saved_records_discard(pt_session *session, bool only_per_room)
{
    for (saved_record *each = session->unclaimed, *next; each; each = next) {
        next = each->next;
        if (!only_per_room || session->schema->types[each->type].per_room)
            saved_records_remove(&session->unclaimed, each);
    }
}
