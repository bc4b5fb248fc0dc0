#include "session/player/copy.h"

#include <stdlib.h>

#include "base/util.h"
#include "session/common/fields.h"
#include "session/player/connection.h"
#include "session/player/send.h"
#include "session/schema/schema.h"

enum { REPORT_EVERY_MS = 500, REPORT_BATCH = 48 };

static void discard(pt_player *player, player_record *record)
{
    player_send_discard_writes(record);
    id_map_remove(&player->records, &record->entry);
    values_release(record->values, record->type->count);
    free(record);
}

static void remove_copy(pt_player *player, player_record *record)
{
    if (player->handlers.removed)
        player->handlers.removed(player->user, &record->view);
    discard(player, record);
}

static void on_setting(pt_player *player, message *in)
{
    int64_t number = get_int(in, SETTING_KEY_NUMBER);
    const pt_schema_setting *setting = schema_setting(player->schema, number);
    pt_reader *reader = get_key(in, SETTING_KEY_VALUE);
    if (!setting || !reader) {
        in->failed = true;
        return;
    }
    text_space space;
    bool changed = false;
    pt_value value = fields_read_one(reader, &setting->field, &space);
    in->failed |= reader->failed || !value_store(&player->settings[number], &value, &changed);
    if (changed && player->handlers.setting)
        player->handlers.setting(player->user, (int)number, value);
}

static void on_room(pt_player *player, message *in)
{
    uint64_t room = get_uint(in, ROOM_NUMBER);
    if (room == player->room)
        return;
    player->room = room;
    for (player_record *each = id_map_first(&player->records); each; each = id_map_next(each))
        player_send_discard_writes(each); /* they belong to the old room */
    for (player_record *record = id_map_first(&player->records), *next; record; record = next) {
        next = id_map_next(record);
        if (player->schema->types[record->view.type].per_room)
            remove_copy(player, record);
    }
    if (player->handlers.room)
        player->handlers.room(player->user, room);
}

static player_record *add_copy(pt_player *player, pt_id id, int64_t number)
{
    const record_type *type = schema_type(player->schema, number);
    if (!id || !type || id_map_count(&player->records) >= PT_MAX_RECORDS)
        return NULL;
    player_record *record =
        id_map_create(&player->records, id, sizeof *record + type->count * sizeof(pt_value));
    if (record) {
        record->type = type;
        record->view = (pt_record){.id = id, .type = (int)number, .values = record->values};
    }
    return record;
}

static void on_gone(pt_player *player, message *in)
{
    player_record *record = id_map_find(&player->records, get_uint(in, RECORD_KEY_ID));
    if (record)
        remove_copy(player, record);
}

static void on_record(pt_player *player, message *in)
{
    pt_id id = get_uint(in, RECORD_KEY_ID);
    player_record *known = id_map_find(&player->records, id);
    player_record *record = known ? known : add_copy(player, id, get_int(in, RECORD_KEY_TYPE));
    if (!record || !fields_read(get_key(in, RECORD_KEY_VALUES), record->type, record->values)) {
        if (record && !known)
            discard(player, record);
        in->failed = true;
        return;
    }
    record->view.owner = get_uint(in, RECORD_KEY_OWNER);
    record->view.version = get_uint(in, RECORD_KEY_VERSION);
    record->serial = get_uint(in, RECORD_KEY_SERIAL);
    record->stale = false;
    if (record->view.owner == player->id && player->schema->types[record->view.type].player &&
        !pt_player_own_record(player))
        player->own_record = id;
    void (*notify)(void *, const pt_record *) =
        known ? player->handlers.changed : player->handlers.added;
    if (notify)
        notify(player->user, &record->view);
}

static bool apply_changes(player_record *record, pt_reader *changes)
{
    for (size_t left = pt_read_array(changes) / 2; left > 0; left--) {
        text_space space;
        uint64_t field = pt_read_uint(changes);
        if (field >= record->type->count)
            return false;
        pt_value value = fields_read_one(changes, &record->type->fields[field], &space);
        if (changes->failed || !value_store(&record->values[field], &value, NULL))
            return false;
    }
    return !changes->failed;
}

bool player_copy_on_update(pt_player *player, record_head head, pt_reader *changes)
{
    player_record *record = id_map_find(&player->records, head.id);
    bool applies = record && !player->in_full_copy && record->serial == head.serial;
    bool newer = applies && head.version > record->view.version;
    if (!changes)
        return !applies;
    if (!newer)
        pt_skip(changes);
    else if (apply_changes(record, changes))
        record->view.version = head.version;
    else
        return false;
    if (!applies)
        return true;
    head.version = record->view.version;
    record_message_begin(player->latest, PLAY_ACK, head);
    if (newer && player->handlers.changed)
        player->handlers.changed(player->user, &record->view);
    return true;
}

static void on_update(pt_player *player, message *in)
{
    if (!player_copy_on_update(player, record_message_head(in), get_key(in, RECORD_KEY_CHANGES)))
        in->failed = true;
}

static void write_report(outbox *box, const player_record *record)
{
    draft out = outbox_add(box, PLAY_REPORT);
    put_uint(out, RECORD_KEY_ID, record->entry.id);
    put_uint(out, RECORD_KEY_VERSION, record->view.version);
    put_uint(out, RECORD_KEY_HASH, fields_hash(record->values, record->type->count));
}

/* Reports are reliable, so one made before a resync cannot arrive after it. */
void player_copy_report(pt_player *player)
{
    if (player->now_ms < player->report_ms || player->in_full_copy || !player->records.head)
        return;
    outbox box;
    outbox_open(&box, player->conn, DELIVER_RELIABLE);
    player->report_ms = player->now_ms + REPORT_EVERY_MS;
    const player_record *record = id_map_find(&player->records, player->next_to_report);
    record = record ? record : id_map_first(&player->records);
    for (int i = 0; record && i < REPORT_BATCH && outbox_has_room(&box); i++) {
        write_report(&box, record);
        record = id_map_next(record);
    }
    player->next_to_report = record ? record->entry.id : 0;
    player_connection_send(player, &box);
}

static void on_recheck(pt_player *player, message *in)
{
    const player_record *record = id_map_find(&player->records, get_uint(in, RECORD_KEY_ID));
    outbox box;
    outbox_open(&box, player->conn, DELIVER_RELIABLE);
    if (record && outbox_has_room(&box))
        write_report(&box, record);
    player_connection_send(player, &box);
}

static void on_fetch(pt_player *player, message *in)
{
    pt_id id = get_uint(in, RECORD_KEY_ID);
    const player_record *record = id_map_find(&player->records, id);
    outbox box;
    if (link_backlog(player->conn) >= PLAY_MAX_BACKLOG)
        return;
    draft out = outbox_begin(&box, player->conn, PLAY_FETCHED);
    put_uint(out, RECORD_KEY_ID, id);
    if (record) {
        put_uint(out, RECORD_KEY_VERSION, record->view.version);
        fields_write(put_key(out, RECORD_KEY_VALUES), record->values, record->type->count);
    }
    player_connection_send(player, &box);
}

static void begin_full_copy(pt_player *player, message *in)
{
    (void)in;
    player->in_full_copy = true;
    for (player_record *each = id_map_first(&player->records); each; each = id_map_next(each))
        each->stale = true;
}

static uint64_t hash_of_copy(const pt_player *player)
{
    uint32_t settings = fields_hash(player->settings, player->schema->setting_count);
    uint64_t hash = fields_hash_term(0, player->room, settings);
    const player_record *record = id_map_first(&player->records);
    for (; record; record = id_map_next(record))
        hash += fields_hash_term(record->entry.id, record->view.version,
                                 fields_hash(record->values, record->type->count));
    return hash;
}

static void end_full_copy(pt_player *player, message *in)
{
    player->in_full_copy = false;
    for (player_record *record = id_map_first(&player->records), *next; record; record = next) {
        next = id_map_next(record);
        if (record->stale)
            remove_copy(player, record);
    }
    if (!player->conn) /* a handler called pt_player_leave() */
        return;
    outbox box;
    draft out = outbox_begin(&box, player->conn, PLAY_FULL_COPY_HASH);
    put_uint(out, FULL_COPY_NUMBER, get_uint(in, FULL_COPY_NUMBER));
    put_uint(out, FULL_COPY_HASH, hash_of_copy(player));
    player_connection_send(player, &box);
}

bool player_copy_receive(pt_player *player, message *in)
{
    typedef void (*handler)(pt_player *, message *);
    static const handler handlers[] = {[PLAY_SETTING] = on_setting,
                                       [PLAY_ROOM] = on_room,
                                       [PLAY_RECORD] = on_record,
                                       [PLAY_GONE] = on_gone,
                                       [PLAY_UPDATE] = on_update,
                                       [PLAY_WRITTEN] = player_send_on_written,
                                       [PLAY_RECHECK] = on_recheck,
                                       [PLAY_FETCH] = on_fetch,
                                       [PLAY_FULL_COPY_BEGIN] = begin_full_copy,
                                       [PLAY_FULL_COPY_END] = end_full_copy};
    if (in->type >= COUNT(handlers) || !handlers[in->type])
        return false;
    handlers[in->type](player, in);
    return true;
}

void player_copy_release(pt_player *player)
{
    while (id_map_first(&player->records))
        discard(player, id_map_first(&player->records));
    if (player->settings)
        values_release(player->settings, player->schema->setting_count);
    free(player->settings);
}

uint64_t pt_player_room(const pt_player *player)
{
    return player ? player->room : 0;
}

pt_value pt_player_setting(const pt_player *player, int setting)
{
    bool exists = player && schema_setting(player->schema, setting);
    return exists ? player->settings[setting] : pt_none();
}

const pt_record *pt_player_record(const pt_player *player, pt_id id)
{
    const player_record *record = player ? id_map_find(&player->records, id) : NULL;
    return record ? &record->view : NULL;
}

const pt_record *pt_player_own_record(const pt_player *player)
{
    return player ? pt_player_record(player, player->own_record) : NULL;
}

const pt_record *pt_player_next_record(const pt_player *player, pt_id after)
{
    if (!player)
        return NULL;
    const player_record *record = id_map_find(&player->records, after);
    record = record ? id_map_next(record) : id_map_first(&player->records);
    return record ? &record->view : NULL;
}

bool pt_player_corrupt(pt_player *player, pt_id id, size_t field, pt_value value)
{
    player_record *record = player ? id_map_find(&player->records, id) : NULL;
    if (!record || field >= record->type->count ||
        !fields_accept(&record->type->fields[field], &value))
        return false;
    return value_store(&record->values[field], &value, NULL);
}
