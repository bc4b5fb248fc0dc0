#include "mirror/rows.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "wire/value.h"

typedef struct owner_entry {
    id_entry entry;
    mirror_record *records;
} owner_entry;

void rows_journal(session_mirror *self, pt_id record)
{
    if (self->journal)
        self->journal[self->journal_count++ % MIRROR_JOURNAL_SIZE] = record;
}

void rows_journal_owned(session_mirror *self, pt_id owner)
{
    for (const mirror_record *one = self->journal ? mirror_owned(self, owner) : NULL; one;
         one = one->next)
        rows_journal(self, one->entry.id);
}

static void *add_entry(id_map *map, pt_id id, size_t size)
{
    id_entry *entry = calloc(1, size);
    if (entry)
        entry->id = id;
    if (entry && id_map_add(map, entry))
        return entry;
    free(entry);
    return NULL;
}

mirror_peer *rows_add_peer(session_mirror *self, pt_id id)
{
    mirror_peer *peer = add_entry(&self->peers, id, sizeof *peer);
    for (size_t i = 0; peer && i < MIRROR_HISTORY_SECONDS; i++)
        peer->rtt_history[i] = (float)PT_UNKNOWN;
    return peer;
}

void rows_remove_peer(session_mirror *self, mirror_peer *peer)
{
    rows_journal_owned(self, peer->entry.id);
    id_map_remove(&self->peers, &peer->entry);
    self->cost -= peer->cost;
    free(peer->name);
    free(peer->address);
    free(peer->transport);
    free(peer->simulated);
    pairs_release(&peer->details);
    free(peer);
}

static id_map *ledger(session_mirror *self, uint64_t which)
{
    return which == TABLE_BANS ? &self->bans : which == TABLE_ADMINS ? &self->admins : NULL;
}

mirror_entry *rows_entry(session_mirror *self, uint64_t which, pt_id id)
{
    id_map *entries = ledger(self, which);
    mirror_entry *found = entries ? id_map_find(entries, id) : NULL;
    return found || !entries ? found : add_entry(entries, id, sizeof *found);
}

void rows_remove_entry(session_mirror *self, uint64_t which, pt_id id)
{
    id_map *entries = ledger(self, which);
    mirror_entry *found = entries ? id_map_find(entries, id) : NULL;
    if (!found)
        return;
    id_map_remove(entries, &found->entry);
    self->cost -= found->cost;
    pairs_release(&found->fields);
    free(found);
}

mirror_record *rows_add_record(session_mirror *self, pt_id id, const record_type *type)
{
    mirror_record *record =
        add_entry(&self->records, id, sizeof *record + type->count * sizeof(mirror_cell));
    if (record)
        record->type = type;
    return record;
}

static void disown(session_mirror *self, mirror_record *record)
{
    owner_entry *owner = id_map_find(&self->owners, record->owner);
    record->owner = 0;
    if (!owner)
        return;
    DL_DELETE(owner->records, record);
    record->prev = record->next = NULL;
    if (!owner->records) {
        id_map_remove(&self->owners, &owner->entry);
        free(owner);
    }
}

bool rows_set_owner(session_mirror *self, mirror_record *record, pt_id id)
{
    if (record->owner == id)
        return true;
    disown(self, record);
    if (!id)
        return true;
    owner_entry *owner = id_map_find(&self->owners, id);
    if (!owner && !(owner = add_entry(&self->owners, id, sizeof *owner)))
        return false;
    record->owner = id;
    DL_APPEND(owner->records, record);
    return true;
}

void rows_remove_record(session_mirror *self, mirror_record *record)
{
    rows_journal(self, record->entry.id);
    disown(self, record);
    id_map_remove(&self->records, &record->entry);
    self->cost -= record->cost;
    for (size_t i = 0; i < record->type->count; i++)
        value_release(&record->cells[i].value);
    free(record->observers);
    free(record);
}

static void free_event(mirror_event **slot)
{
    if (*slot) {
        free((*slot)->kind);
        free((*slot)->text);
        free((*slot)->packet);
        pairs_release(&(*slot)->details);
    }
    free(*slot);
    *slot = NULL;
}

mirror_event *rows_add_event(mirror_feed *feed, int64_t time_ms, const char *kind, const char *text)
{
    mirror_event *event = calloc(1, sizeof *event);
    if (!event || !(event->kind = strdup(kind)) || !(event->text = strdup(text))) {
        free_event(&event);
        return NULL;
    }
    event->id = ++feed->last;
    event->time_ms = time_ms;
    free_event(&feed->entries[event->id % MIRROR_FEED_SIZE]);
    return feed->entries[event->id % MIRROR_FEED_SIZE] = event;
}

bool rows_set_packet(mirror_event *event, const packet_sample *packet)
{
    event->packet = malloc(sizeof *packet);
    if (event->packet)
        *event->packet = *packet;
    return event->packet != NULL;
}

static void clear_types(session_mirror *self)
{
    rows_clear(self, TABLE_RECORDS);
    for (size_t i = 0; i < PT_MAX_TYPES; i++) {
        if (self->types[i])
            type_release(self->types[i]);
        free(self->types[i]);
        self->types[i] = NULL;
    }
}

void rows_clear(session_mirror *self, admin_table which)
{
    self->synced &= ~TABLE_BIT(which);
    if (which == TABLE_STATUS) {
        pairs_release(&self->status.facts);
        self->status = (mirror_status){.tick_ms = PT_UNKNOWN,
                                       .tick_budget_ms = PT_UNKNOWN,
                                       .in_bytes_per_s = PT_UNKNOWN,
                                       .out_bytes_per_s = PT_UNKNOWN};
    } else if (which == TABLE_TYPES) {
        clear_types(self);
    } else if (which == TABLE_COMMANDS) {
        while (self->command_count)
            command_def_release(&self->commands[--self->command_count]);
        free(self->commands);
        self->commands = NULL;
    } else if (which == TABLE_SETTINGS) {
        while (self->setting_count)
            setting_def_release(&self->settings[--self->setting_count]);
        free(self->settings);
        self->settings = NULL;
    } else if (which == TABLE_PEERS) {
        for (mirror_peer *peer = id_map_first(&self->peers), *next; peer; peer = next) {
            next = id_map_next(peer);
            rows_remove_peer(self, peer);
        }
    } else if (which == TABLE_RECORDS) {
        for (mirror_record *record = id_map_first(&self->records), *next; record; record = next) {
            next = id_map_next(record);
            rows_remove_record(self, record);
        }
    } else if (ledger(self, which)) {
        for (const id_entry *first; (first = id_map_first(ledger(self, which)));)
            rows_remove_entry(self, which, first->id);
    } else {
        mirror_feed *feed = which == TABLE_EVENTS ? &self->events : &self->packets;
        for (size_t i = 0; i < MIRROR_FEED_SIZE; i++)
            free_event(&feed->entries[i]);
    }
}

const mirror_record *mirror_owned(const session_mirror *self, pt_id id)
{
    const owner_entry *owner = id_map_find(&self->owners, id);
    return owner ? owner->records : NULL;
}
