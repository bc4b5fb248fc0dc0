#include "mirror/rows.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "wire/value.h"

typedef struct owner_entry {
    id_entry entry;
    model_record *records;
} owner_entry;

void rows_journal(model *self, pt_id record)
{
    if (self->journal)
        self->journal[self->journal_count++ % MODEL_JOURNAL_SIZE] = record;
}

void rows_journal_owned(model *self, pt_id owner)
{
    for (const model_record *one = self->journal ? model_owned(self, owner) : NULL; one;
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

model_peer *rows_add_peer(model *self, pt_id id)
{
    model_peer *peer = add_entry(&self->peers, id, sizeof *peer);
    for (size_t i = 0; peer && i < MODEL_HISTORY_SECONDS; i++)
        peer->rtt_history[i] = (float)PT_UNKNOWN;
    return peer;
}

void rows_remove_peer(model *self, model_peer *peer)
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

static id_map *ledger(model *self, uint64_t which)
{
    return which == TABLE_BANS ? &self->bans : which == TABLE_ADMINS ? &self->admins : NULL;
}

model_entry *rows_entry(model *self, uint64_t which, pt_id id)
{
    id_map *entries = ledger(self, which);
    model_entry *found = entries ? id_map_find(entries, id) : NULL;
    return found || !entries ? found : add_entry(entries, id, sizeof *found);
}

void rows_remove_entry(model *self, uint64_t which, pt_id id)
{
    id_map *entries = ledger(self, which);
    model_entry *found = entries ? id_map_find(entries, id) : NULL;
    if (!found)
        return;
    id_map_remove(entries, &found->entry);
    self->cost -= found->cost;
    pairs_release(&found->fields);
    free(found);
}

model_record *rows_add_record(model *self, pt_id id, const record_type *type)
{
    model_record *record =
        add_entry(&self->records, id, sizeof *record + type->count * sizeof(model_cell));
    if (record)
        record->type = type;
    return record;
}

static void disown(model *self, model_record *record)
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

bool rows_set_owner(model *self, model_record *record, pt_id id)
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

void rows_remove_record(model *self, model_record *record)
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

static void free_event(model_event **slot)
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

model_event *rows_add_event(model_feed *feed, int64_t time_ms, const char *kind, const char *text)
{
    model_event *event = calloc(1, sizeof *event);
    if (!event || !(event->kind = strdup(kind)) || !(event->text = strdup(text))) {
        free_event(&event);
        return NULL;
    }
    event->id = ++feed->last;
    event->time_ms = time_ms;
    free_event(&feed->entries[event->id % MODEL_FEED_SIZE]);
    return feed->entries[event->id % MODEL_FEED_SIZE] = event;
}

bool rows_set_packet(model_event *event, const packet_sample *packet)
{
    event->packet = malloc(sizeof *packet);
    if (event->packet)
        *event->packet = *packet;
    return event->packet != NULL;
}

static void clear_types(model *self)
{
    rows_clear(self, TABLE_RECORDS);
    for (size_t i = 0; i < PT_MAX_TYPES; i++) {
        if (self->types[i])
            type_release(self->types[i]);
        free(self->types[i]);
        self->types[i] = NULL;
    }
}

void rows_clear(model *self, admin_table which)
{
    self->synced &= ~TABLE_BIT(which);
    if (which == TABLE_STATUS) {
        pairs_release(&self->status.facts);
        self->status = (model_status){.tick_ms = PT_UNKNOWN,
                                      .tick_budget_ms = PT_UNKNOWN,
                                      .in_bytes_per_s = PT_UNKNOWN,
                                      .out_bytes_per_s = PT_UNKNOWN};
    } else if (which == TABLE_TYPES) {
        clear_types(self);
    } else if (which == TABLE_COMMANDS) {
        while (self->command_count)
            command_offer_release(&self->commands[--self->command_count]);
        free(self->commands);
        self->commands = NULL;
    } else if (which == TABLE_SETTINGS) {
        while (self->setting_count)
            setting_offer_release(&self->settings[--self->setting_count]);
        free(self->settings);
        self->settings = NULL;
    } else if (which == TABLE_PEERS) {
        for (model_peer *peer = id_map_first(&self->peers), *next; peer; peer = next) {
            next = id_map_next(peer);
            rows_remove_peer(self, peer);
        }
    } else if (which == TABLE_RECORDS) {
        for (model_record *record = id_map_first(&self->records), *next; record; record = next) {
            next = id_map_next(record);
            rows_remove_record(self, record);
        }
    } else if (ledger(self, which)) {
        for (const id_entry *first; (first = id_map_first(ledger(self, which)));)
            rows_remove_entry(self, which, first->id);
    } else {
        model_feed *feed = which == TABLE_EVENTS ? &self->events : &self->packets;
        for (size_t i = 0; i < MODEL_FEED_SIZE; i++)
            free_event(&feed->entries[i]);
    }
}

const model_record *model_owned(const model *self, pt_id id)
{
    const owner_entry *owner = id_map_find(&self->owners, id);
    return owner ? owner->records : NULL;
}
