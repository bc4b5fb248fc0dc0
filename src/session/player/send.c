#include "session/player/send.h"

#include <stdlib.h>
#include <utlist.h>

#include "session/common/fields.h"
#include "session/schema/schema.h"

enum { RESEND_MS = 200 };

/* The writes to one record that the session has not acknowledged. */
typedef struct pending_write {
    player_record *record;
    uint64_t sent_ms;
    struct pending_write **queue, *prev, *next;
    struct {
        uint64_t sequence; /* 0 if the field has none */
        pt_value value;
    } fields[];
} pending_write;

static void requeue(pending_write *writes, pending_write **queue)
{
    if (writes->queue) // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in that list
        DL_DELETE(*writes->queue, writes);
    writes->queue = queue;
    if (queue)
        DL_APPEND(*queue, writes);
}

void player_send_discard_writes(player_record *record)
{
    pending_write *writes = record->writes;
    if (!writes)
        return;
    requeue(writes, NULL);
    for (size_t i = 0; i < record->type->count; i++)
        value_release(&writes->fields[i].value);
    free(writes);
    record->writes = NULL;
}

static player_record *owned_record(const pt_player *player, pt_id id)
{
    player_record *record = player && player->conn ? id_map_find(&player->records, id) : NULL;
    return record && record->view.owner == player->id ? record : NULL;
}

bool pt_player_write(pt_player *player, pt_id id, size_t field, pt_value value)
{
    player_record *record = owned_record(player, id);
    if (!record || field >= record->type->count ||
        !fields_accept(&record->type->fields[field], &value))
        return false;
    pending_write *writes = record->writes;
    if (!writes)
        writes = calloc(1, sizeof *writes + record->type->count * sizeof *writes->fields);
    record->writes = writes;
    if (!writes || !value_store(&writes->fields[field].value, &value, NULL))
        return false;
    writes->record = record;
    writes->fields[field].sequence = ++player->write_sequence;
    if (writes->queue != &player->to_write)
        requeue(writes, &player->to_write);
    return true;
}

static void write_changes(const pending_write *writes, uint64_t room, outbox *box)
{
    size_t fields = writes->record->type->count;
    size_t changed = 0;
    for (size_t i = 0; i < fields; i++)
        changed += writes->fields[i].sequence != 0;
    draft out = outbox_add(box, PLAY_WRITE);
    put_uint(out, RECORD_KEY_ID, writes->record->entry.id);
    put_uint(out, RECORD_KEY_ROOM, room);
    pt_write_array(put_key(out, RECORD_KEY_CHANGES), 3 * changed);
    for (size_t i = 0; i < fields; i++) {
        if (!writes->fields[i].sequence)
            continue;
        pt_write_uint(out.writer, i);
        pt_write_uint(out.writer, writes->fields[i].sequence);
        value_write(out.writer, &writes->fields[i].value);
    }
}

void player_send_writes(pt_player *player, outbox *box)
{
    while (player->in_flight && player->now_ms - player->in_flight->sent_ms >= RESEND_MS)
        requeue(player->in_flight, &player->to_write);
    while (player->to_write && outbox_has_room(box)) {
        pending_write *writes = player->to_write;
        write_changes(writes, player->room, box);
        writes->sent_ms = player->now_ms;
        requeue(writes, &player->in_flight);
    }
}

void player_send_on_written(pt_player *player, message *in)
{
    player_record *record = id_map_find(&player->records, get_uint(in, RECORD_KEY_ID));
    uint64_t sequence = get_uint(in, RECORD_KEY_SEQUENCE);
    bool any_left = false;
    if (!record || !record->writes)
        return;
    for (size_t i = 0; i < record->type->count; i++) {
        if (record->writes->fields[i].sequence <= sequence)
            record->writes->fields[i].sequence = 0;
        else
            any_left = true;
    }
    if (!any_left)
        player_send_discard_writes(record);
}

static bool can_send(const pt_player *player)
{
    return pt_player_state(player) == PT_PLAYER_CONNECTED &&
           link_backlog(player->conn) < PLAY_MAX_BACKLOG;
}

bool pt_player_remove_record(pt_player *player, pt_id id)
{
    outbox box;
    if (!owned_record(player, id) || !can_send(player))
        return false;
    put_uint(outbox_begin(&box, player->conn, PLAY_REMOVE), RECORD_KEY_ID, id);
    return outbox_send(&box);
}

bool pt_player_act(pt_player *player, const pt_action *action)
{
    outbox box;
    pt_value clean = pt_none();
    if (!action || !can_send(player) || !value_store(&clean, &action->value, NULL))
        return false;
    draft out = outbox_begin(&box, player->conn, PLAY_ACTION);
    put_uint(out, ACTION_KEY_KIND, action->kind);
    put_uint(out, ACTION_KEY_ROOM, player->room);
    put_uint(out, ACTION_KEY_TARGET, action->target);
    value_write(put_key(out, ACTION_KEY_VALUE), &clean);
    value_release(&clean);
    return outbox_send(&box);
}

bool pt_player_add_record(pt_player *player, int type, const pt_value *values)
{
    const record_type *definition = player ? schema_type(player->schema, type) : NULL;
    pt_value clean[PT_MAX_FIELDS] = {0};
    outbox box;
    if (!definition || !can_send(player) || player->slot != PT_HOST_SLOT)
        return false;
    bool ok = fields_copy(definition, clean, values);
    if (ok) {
        draft out = outbox_begin(&box, player->conn, PLAY_CREATE);
        put_int(out, RECORD_KEY_TYPE, type);
        put_uint(out, RECORD_KEY_ROOM, player->room);
        fields_write(put_key(out, RECORD_KEY_VALUES), clean, definition->count);
        ok = outbox_send(&box);
    }
    values_release(clean, definition->count);
    return ok;
}

bool pt_player_next_room(pt_player *player)
{
    outbox box;
    if (!can_send(player) || player->slot != PT_HOST_SLOT)
        return false;
    outbox_begin(&box, player->conn, PLAY_NEXT_ROOM);
    return outbox_send(&box);
}
