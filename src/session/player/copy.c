#include "session/player/copy.h"

#include <stdlib.h>

#include "session/common/fields.h"
#include "session/player/send.h"
#include "session/schema/schema.h"

void player_copy_on_setting(pt_player *player, message *in)
{
    int64_t number = get_int(in, SETTING_KEY_NUMBER);
    const setting_definition *setting = schema_setting(player->schema, number);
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

void player_copy_on_room(pt_player *player, message *in)
{
    uint64_t room = get_uint(in, ROOM_NUMBER);
    if (room == player->room)
        return;
    player->room = room;
    for (player_record *record = id_map_first(&player->records); record;
         record = id_map_next(record))
        player_send_discard_writes(record); /* they belong to the old room */
    for (player_record *record = id_map_first(&player->records), *next; record; record = next) {
        next = id_map_next(record);
        if (player->schema->types[record->view.type].per_room)
            player_copy_remove(player, record);
    }
    if (player->handlers.room)
        player->handlers.room(player->user, room);
}

static void discard(pt_player *player, player_record *record)
{
    player_send_discard_writes(record);
    id_map_remove(&player->records, &record->entry);
    values_release(record->values, record->type->count);
    free(record);
}

static player_record *add_copy(pt_player *player, pt_id id, int64_t number)
{
    const record_type *type = schema_type(player->schema, number);
    if (!id || !type || id_map_count(&player->records) >= PT_MAX_RECORDS)
        return NULL;
    player_record *record = calloc(1, sizeof *record + type->count * sizeof(pt_value));
    if (!record)
        return NULL;
    record->entry.id = id;
    record->type = type;
    record->view = (pt_record){.id = id, .type = (int)number, .values = record->values};
    if (id_map_add(&player->records, &record->entry))
        return record;
    free(record);
    return NULL;
}

void player_copy_on_record(pt_player *player, message *in)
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

void player_copy_remove(pt_player *player, player_record *record)
{
    if (player->handlers.removed)
        player->handlers.removed(player->user, &record->view);
    discard(player, record);
}

void player_copy_on_gone(pt_player *player, message *in)
{
    player_record *record = id_map_find(&player->records, get_uint(in, RECORD_KEY_ID));
    if (record)
        player_copy_remove(player, record);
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
    return player && schema_setting(player->schema, setting) ? player->settings[setting]
                                                             : pt_none();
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
