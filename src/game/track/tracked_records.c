#include "game/track/tracked_records.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "app/xalloc.h"
#include "base/hash.h"

enum { MAX_TRACKED = 100000, MAX_OWNED = 10000, KEY_SIZE = 2 + PT_MAX_TEXT };

typedef struct tracked_record {
    UT_hash_handle hh;
    pt_id id;
    tracked_peer *owner;
    struct tracked_record *prev, *next; /* in its owner's list */
    uint8_t key[];                      /* the type, then the game's key */
} tracked_record;

/* A number is the same key whichever integer type carried it. */
static size_t make_key(size_t type, const pt_value *value, uint8_t key[KEY_SIZE])
{
    bool is_text = value->kind == PT_TEXT;
    uint64_t number = value->kind == PT_BOOL ? value->as.flag : value->as.natural;
    size_t size = is_text ? strnlen(value->as.text, PT_MAX_TEXT) : sizeof number;
    key[0] = (uint8_t)type;
    key[1] = is_text;
    memcpy(key + 2, is_text ? (const void *)value->as.text : &number, size);
    return 2 + size;
}

static tracked_record *find(const tracker *self, const uint8_t *key, size_t size)
{
    tracked_record *found = NULL;
    HASH_FIND(hh, self->records, key, (unsigned)size, found);
    return found;
}

static void set_owner(tracked_record *record, tracked_peer *owner)
{
    if (record->owner == owner)
        return;
    if (record->owner) {
        DL_DELETE(record->owner->records, record);
        record->owner->record_count--;
    }
    record->owner = owner;
    if (owner) {
        DL_APPEND(owner->records, record);
        owner->record_count++;
    }
}

static tracked_record *add(tracker *self, const uint8_t *key, size_t size)
{
    tracked_record *record = xcalloc(1, sizeof *record + size);
    record->id = ++self->last_record;
    memcpy(record->key, key, size);
    HASH_ADD_KEYPTR(hh, self->records, record->key, (unsigned)size, record);
    if (!HASH_ADDED(record))
        out_of_memory();
    return record;
}

static void discard(tracker *self, tracked_record *record)
{
    set_owner(record, NULL);
    pt_agent_remove_record(self->agent, record->id);
    /* NOLINTNEXTLINE(clang-analyzer-*): it cannot tell that the record is in the table */
    HASH_DELETE(hh, self->records, record);
    free(record);
}

void tracked_records_update(tracker *self, size_t type, const pt_value *key, const datum *fields,
                            bool sets_owner, tracked_peer *owner)
{
    uint8_t bytes[KEY_SIZE];
    size_t size = make_key(type, key, bytes);
    tracked_record *record = find(self, bytes, size);
    bool has_room = HASH_COUNT(self->records) < MAX_TRACKED &&
                    !(sets_owner && owner && owner->record_count >= MAX_OWNED);
    if (!record && !has_room)
        return;
    record = record ? record : add(self, bytes, size);
    if (sets_owner)
        set_owner(record, owner);
    pt_agent_set_record(self->agent, record->id, (int)type, record->owner ? record->owner->id : 0,
                        NULL);
    const record_def *kind = &self->profile->records[type];
    buffer scratch = {0};
    for (size_t i = 0; i < kind->count; i++)
        if (fields[i].value.kind != PT_NONE)
            pt_agent_set_field(self->agent, record->id, i,
                               datum_as(&fields[i], kind->fields[i].kind, &scratch));
    buffer_free(&scratch);
}

void tracked_records_delete(tracker *self, size_t type, const pt_value *key)
{
    uint8_t bytes[KEY_SIZE];
    tracked_record *record = find(self, bytes, make_key(type, key, bytes));
    if (record)
        discard(self, record);
}

void tracked_records_clear(tracker *self, size_t type)
{
    for (tracked_record *record = self->records, *next; record; record = next) {
        next = record->hh.next;
        if (type == SIZE_MAX || record->key[0] == type)
            discard(self, record);
    }
}

void tracked_records_remove_owned(tracker *self, tracked_peer *owner)
{
    for (tracked_record *record = owner->records, *next; record; record = next) {
        next = record->next;
        discard(self, record);
    }
}
