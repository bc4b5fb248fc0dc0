/* A deep copy of the mirror, which stands still while the original moves on. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "model/rows.h"
#include "wire/value.h"

static bool copy_text(char **out, const char *text)
{
    *out = text ? strdup(text) : NULL;
    return *out || !text;
}

static bool copy_field(pt_field *out, const pt_field *field)
{
    out->kind = field->kind;
    return copy_text((char **)&out->name, field->name) &&
           copy_text((char **)&out->choices, field->choices);
}

static bool copy_type(record_type **out, const record_type *type)
{
    if (!type)
        return true;
    record_type *copy = *out = calloc(1, sizeof *copy);
    bool ok = copy && copy_text(&copy->name, type->name) &&
              (copy->fields = calloc(type->count + 1, sizeof *copy->fields));
    for (size_t i = 0; ok && i < type->count; i++)
        ok = copy_field(&copy->fields[copy->count++], &type->fields[i]);
    return ok;
}

static bool copy_command(model *self, const model_command *command)
{
    model_command *commands = array_grow(self->commands, self->command_count, sizeof *commands);
    if (!commands)
        return false;
    self->commands = commands;
    model_command *copy = &commands[self->command_count++];
    copy->role = command->role;
    copy->destructive = command->destructive;
    return copy_text(&copy->name, command->name) && copy_text(&copy->usage, command->usage) &&
           copy_text(&copy->help, command->help) &&
           copy_text(&copy->unavailable, command->unavailable);
}

static bool copy_setting(model *self, const model_setting *setting)
{
    model_setting *settings = array_grow(self->settings, self->setting_count, sizeof *settings);
    if (!settings)
        return false;
    self->settings = settings;
    model_setting *copy = &settings[self->setting_count++];
    copy->role = setting->role;
    return copy_field(&copy->field, &setting->field) && copy_text(&copy->help, setting->help) &&
           copy_text(&copy->read_only, setting->read_only) &&
           copy_text(&copy->when, setting->when) &&
           value_store(&copy->value, &setting->value, NULL) &&
           value_store(&copy->pending, &setting->pending, NULL);
}

static bool copy_peer(model *self, const model_peer *peer)
{
    model_peer *copy = rows_add_peer(self, peer->entry.id);
    if (!copy)
        return false;
    id_entry entry = copy->entry;
    *copy = *peer;
    copy->entry = entry;
    copy->name = copy->address = copy->transport = copy->simulated = NULL;
    self->cost += copy->cost;
    return pairs_copy(&copy->details, &peer->details) && copy_text(&copy->name, peer->name) &&
           copy_text(&copy->simulated, peer->simulated) &&
           copy_text(&copy->address, peer->address) && copy_text(&copy->transport, peer->transport);
}

static bool copy_record(model *self, const model *original, const model_record *record)
{
    size_t number = 0;
    while (original->types[number] != record->type)
        number++;
    model_record *copy = rows_add_record(self, record->entry.id, self->types[number]);
    if (!copy || !rows_set_owner(self, copy, record->owner))
        return false;
    self->cost += copy->cost = record->cost;
    copy->seen_by_all = record->seen_by_all;
    copy->alerted = record->alerted;
    if (record->observer_count) {
        copy->observers = malloc(record->observer_count * sizeof(pt_id));
        if (!copy->observers)
            return false;
        copy->observer_count = record->observer_count;
        memcpy(copy->observers, record->observers, record->observer_count * sizeof(pt_id));
    }
    for (size_t i = 0; i < record->type->count; i++) {
        copy->cells[i].changed_ms = record->cells[i].changed_ms;
        if (!value_store(&copy->cells[i].value, &record->cells[i].value, NULL))
            return false;
    }
    return true;
}

static bool copy_event(model_feed *feed, const model_event *event)
{
    model_event *copy = rows_add_event(feed, event->time_ms, event->kind, event->text);
    if (!copy)
        return false;
    copy->peer = event->peer;
    return pairs_copy(&copy->details, &event->details) &&
           (!event->packet || rows_set_packet(copy, event->packet));
}

static bool copy_feed(model_feed *feed, const model_feed *original)
{
    bool ok = true;
    feed->last_number = original->last_number;
    feed->last = model_feed_first(original) - 1;
    while (ok && feed->last < original->last)
        ok = copy_event(feed, model_feed_find(original, feed->last + 1));
    return ok;
}

static bool copy_entries(model *self, admin_table which, const id_map *entries)
{
    for (const model_entry *one = id_map_first(entries); one; one = id_map_next(one)) {
        model_entry *copy = rows_entry(self, which, one->entry.id);
        if (!copy || !pairs_copy(&copy->fields, &one->fields))
            return false;
    }
    return true;
}

static bool copy_tables(model *self, const model *original)
{
    bool ok = pairs_copy(&self->status.facts, &original->status.facts);
    for (size_t i = 0; ok && i < PT_MAX_TYPES; i++)
        ok = copy_type(&self->types[i], original->types[i]);
    for (size_t i = 0; ok && i < original->command_count; i++)
        ok = copy_command(self, &original->commands[i]);
    for (size_t i = 0; ok && i < original->setting_count; i++)
        ok = copy_setting(self, &original->settings[i]);
    for (const void *peer = id_map_first(&original->peers); ok && peer; peer = id_map_next(peer))
        ok = copy_peer(self, peer);
    for (const void *row = id_map_first(&original->records); ok && row; row = id_map_next(row))
        ok = copy_record(self, original, row);
    return ok && copy_entries(self, TABLE_BANS, &original->bans) &&
           copy_entries(self, TABLE_ADMINS, &original->admins) &&
           copy_feed(&self->events, &original->events) &&
           copy_feed(&self->packets, &original->packets);
}

model *model_copy(const model *original)
{
    model *self = model_create();
    if (!self)
        return NULL;
    self->revision = original->revision;
    self->incarnation = original->incarnation;
    self->role = original->role;
    self->synced = original->synced;
    self->status = original->status;
    text_copy(self->session, sizeof self->session, original->session);
    text_copy(self->admin, sizeof self->admin, original->admin);
    if (copy_tables(self, original))
        return self;
    model_destroy(self);
    return NULL;
}
