#include "session/player/sync.h"

#include "session/common/fields.h"
#include "session/player/connection.h"
#include "session/player/copy.h"
#include "session/schema/schema.h"

enum { REPORT_EVERY_MS = 500, REPORT_BATCH = 48 };

static void write_report(outbox *box, const player_record *record)
{
    draft out = outbox_add(box, PLAY_REPORT);
    put_uint(out, RECORD_KEY_ID, record->entry.id);
    put_uint(out, RECORD_KEY_VERSION, record->view.version);
    put_uint(out, RECORD_KEY_HASH, fields_hash(record->values, record->type->count));
}

/* Reports are reliable, so one made before a resync cannot arrive after it. */
void player_sync_report(pt_player *player)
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

void player_sync_on_recheck(pt_player *player, message *in)
{
    const player_record *record = id_map_find(&player->records, get_uint(in, RECORD_KEY_ID));
    outbox box;
    outbox_open(&box, player->conn, DELIVER_RELIABLE);
    if (record && outbox_has_room(&box))
        write_report(&box, record);
    player_connection_send(player, &box);
}

void player_sync_on_fetch(pt_player *player, message *in)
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

void player_sync_begin_full_copy(pt_player *player)
{
    player->in_full_copy = true;
    for (player_record *record = id_map_first(&player->records); record;
         record = id_map_next(record))
        record->stale = true;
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

void player_sync_end_full_copy(pt_player *player, message *in)
{
    player->in_full_copy = false;
    for (player_record *record = id_map_first(&player->records), *next; record; record = next) {
        next = id_map_next(record);
        if (record->stale)
            player_copy_remove(player, record);
    }
    if (!player->conn) /* a handler called pt_player_leave() */
        return;
    outbox box;
    draft out = outbox_begin(&box, player->conn, PLAY_FULL_COPY_HASH);
    put_uint(out, FULL_COPY_NUMBER, get_uint(in, FULL_COPY_NUMBER));
    put_uint(out, FULL_COPY_HASH, hash_of_copy(player));
    player_connection_send(player, &box);
}
