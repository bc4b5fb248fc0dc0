/* A player's part in proving its copy: hash reports, and the hash of a snapshot. */
#include "session/player/state.h"

enum { REPORT_EVERY_MS = 500, REPORT_BATCH = 48 };

static uint32_t hash_of(const held_record *record)
{
    return fields_hash(record->values, record->type->count);
}

static void write_report(outbox *box, const held_record *record)
{
    draft out = outbox_add(box, PLAY_REPORT);
    put_uint(out, ITEM_ID, record->entry.id);
    put_uint(out, ITEM_VERSION, record->view.version);
    put_uint(out, ITEM_HASH, hash_of(record));
}

/* Reports are reliable, so one made before a resync cannot arrive after it. */
void player_report(pt_player *player)
{
    if (player->now_ms < player->report_ms || player->in_snapshot || !player->records.head)
        return;
    outbox box;
    outbox_open(&box, player->conn, DELIVER_RELIABLE);
    player->report_ms = player->now_ms + REPORT_EVERY_MS;
    const held_record *record = id_map_find(&player->records, player->next_to_report);
    record = record ? record : id_map_first(&player->records);
    for (int i = 0; record && i < REPORT_BATCH && outbox_has_room(&box); i++) {
        write_report(&box, record);
        record = id_map_next(record);
    }
    player->next_to_report = record ? record->entry.id : 0;
    player_send(player, &box);
}

void player_recheck(pt_player *player, message *in)
{
    const held_record *record = id_map_find(&player->records, get_uint(in, ITEM_ID));
    outbox box;
    outbox_open(&box, player->conn, DELIVER_RELIABLE);
    if (record && outbox_has_room(&box))
        write_report(&box, record);
    player_send(player, &box);
}

void player_take_fetch(pt_player *player, message *in)
{
    pt_id id = get_uint(in, ITEM_ID);
    const held_record *record = id_map_find(&player->records, id);
    outbox box;
    outbox_open(&box, player->conn, DELIVER_RELIABLE);
    if (!outbox_has_room(&box))
        return;
    draft out = outbox_add(&box, PLAY_FETCHED);
    put_uint(out, ITEM_ID, id);
    if (record) {
        put_uint(out, ITEM_VERSION, record->view.version);
        fields_write(put_key(out, ITEM_VALUES), record->values, record->type->count);
    }
    player_send(player, &box);
}

void player_begin_snapshot(pt_player *player)
{
    player->in_snapshot = true;
    for (held_record *record = id_map_first(&player->records); record; record = id_map_next(record))
        record->stale = true;
}

static uint64_t hash_of_copy(const pt_player *player)
{
    uint32_t settings = fields_hash(player->settings, player->schema->setting_count);
    uint64_t hash = fields_share(0, player->room, settings);
    const held_record *record = id_map_first(&player->records);
    for (; record; record = id_map_next(record))
        hash += fields_share(record->entry.id, record->view.version, hash_of(record));
    return hash;
}

void player_end_snapshot(pt_player *player, message *in)
{
    player->in_snapshot = false;
    for (held_record *record = id_map_first(&player->records), *next; record; record = next) {
        next = id_map_next(record);
        if (record->stale)
            player_remove_copy(player, record);
    }
    if (!player->conn) /* a handler left */
        return;
    outbox box;
    outbox_open(&box, player->conn, DELIVER_RELIABLE);
    draft out = outbox_add(&box, PLAY_SNAPSHOT_HASH);
    put_uint(out, SNAPSHOT_NUMBER, get_uint(in, SNAPSHOT_NUMBER));
    put_uint(out, SNAPSHOT_HASH, hash_of_copy(player));
    player_send(player, &box);
}
