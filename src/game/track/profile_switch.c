#include "game/track/profile_switch.h"

#include "app/xalloc.h"
#include "base/parse.h"
#include "wire/record_type.h"

bool profile_switch_check(const game_profile *fresh, pt_error *error)
{
    for (const record_def *kind = fresh->records; kind < fresh->records + fresh->record_count;
         kind++) {
        record_type copy;
        if (!type_copy(&copy, kind->name, kind->fields, kind->count, error))
            return fail_in(error, "%s:%d: ", fresh->path, kind->line);
        type_release(&copy);
    }
    return true;
}

static bool same_type(const record_def *a, const record_def *b)
{
    if (strcmp(a->name, b->name) != 0 || a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (strcmp(a->fields[i].name, b->fields[i].name) != 0 ||
            a->fields[i].kind != b->fields[i].kind)
            return false;
    return true;
}

/* Returns the position of the same type in `profile`, or its count of types. */
static size_t find_type(const game_profile *profile, const record_def *kind)
{
    size_t i = 0;
    while (i < profile->record_count && !same_type(&profile->records[i], kind))
        i++;
    return i;
}

static void switch_types(tracker *self, const game_profile *fresh, buffer *note)
{
    const game_profile *old = self->profile;
    uint8_t numbers[PT_MAX_TYPES] = {0};
    for (size_t i = 0; i < old->record_count; i++) {
        if (find_type(fresh, &old->records[i]) < fresh->record_count)
            continue;
        if (tracker_clear_records(self, i))
            buffer_printf(note, "; the %s records were cleared, as their type changed",
                          old->records[i].name);
        pt_agent_remove_type(self->agent, self->type_numbers[i]);
    }
    for (size_t i = 0; i < fresh->record_count; i++) {
        const record_def *kind = &fresh->records[i];
        size_t kept = find_type(old, kind);
        int number = kept < old->record_count ? self->type_numbers[kept]
                                              : pt_agent_add_type(self->agent, kind->name,
                                                                  kind->fields, kind->count, NULL);
        xcheck_ok(number >= 0);
        numbers[i] = (uint8_t)number;
    }
    memcpy(self->type_numbers, numbers, sizeof numbers);
}

/* A value that the new profile does not remember is shelved, so that a slip in an edit, or half of
 * a file, does not lose what the game sends only when a player joins. */
static void switch_memory(const game_profile *old, const game_profile *fresh, tracked_peer *peer)
{
    datum *memory = xcalloc(fresh->memory_size, sizeof *memory);
    for (size_t i = peer->shelved.count; i-- > 0;) {
        const pt_pair *one = &peer->shelved.items[i];
        const pt_value *labels = pairs_find(&peer->shelved_labels, one->name);
        if (!memory_store_by_name(fresh, memory, one->name, one->value,
                                  labels ? labels->as.text : ""))
            continue;
        pairs_set(&peer->shelved_labels, one->name, &(pt_value){0}, NULL);
        pairs_set(&peer->shelved, one->name, &(pt_value){0}, NULL);
    }
    for (const symbol_info *one = old->symbols; one < old->symbols + old->symbol_count; one++) {
        const datum *kept = one->memory >= 0 ? &peer->memory[one->memory] : NULL;
        if (!kept || kept->value.kind == PT_NONE)
            continue;
        pt_value labels = pt_text(kept->labels ? kept->labels->name : "");
        if (!memory_store_by_name(fresh, memory, one->name, kept->value, labels.as.text) &&
            pairs_set(&peer->shelved, one->name, &kept->value, NULL))
            pairs_set(&peer->shelved_labels, one->name, &labels, NULL);
    }
    memory_destroy(old, peer->memory);
    peer->memory = memory;
}

/* Returns the profile's own copy of the name, or NULL if no step sets that fact. */
static const char *find_fact(const game_profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->place_count; i++) {
        const step *one = profile->places[i].at;
        if (one->kind == STEP_FACT && strcmp(one->subject, name) == 0)
            return one->subject;
    }
    return NULL;
}

static void switch_facts(tracker *self, const game_profile *fresh)
{
    size_t kept = 0;
    for (size_t i = 0; i < COUNT(self->facts) && self->facts[i]; i++) {
        const char *name = self->facts[i];
        self->facts[i] = NULL;
        if ((self->facts[kept] = find_fact(fresh, name)))
            kept++;
        else
            pt_agent_set_fact(self->agent, name, pt_none());
    }
}

static bool reports_freezes(const game_profile *profile)
{
    for (size_t i = 0; i < profile->place_count; i++)
        if (profile->places[i].at->kind == STEP_FROZEN)
            return true;
    return false;
}

void profile_switch_restore_settings(tracker *self, const game_profile *old)
{
    const game_profile *fresh = self->profile;
    pt_value *values = self->settings;
    if (!values)
        return;
    self->settings = NULL;
    for (size_t i = 0; i < old->command_count; i++)
        for (size_t j = 0; values[i].kind != PT_NONE && j < fresh->command_count; j++)
            if (fresh->commands[j].is_setting &&
                name_equal(fresh->commands[j].name, old->commands[i].name))
                tracker_report_setting(self, j, &(datum){.value = values[i]});
    values_release(values, old->command_count);
    free(values);
}

void profile_switch(tracker *self, const game_profile *fresh, buffer *note)
{
    const game_profile *old = self->profile;
    switch_types(self, fresh, note);
    switch_facts(self, fresh);
    if (!reports_freezes(fresh))
        pt_agent_unfreeze(self->agent, "the profile no longer reports it");
    self->profile = fresh;
    profile_switch_restore_settings(self, old);
    if (self->own)
        switch_memory(old, fresh, self->own);
    for (tracked_peer *peer = self->peers; peer; peer = peer->next) {
        switch_memory(old, fresh, peer);
        if (fresh->host_slot != old->host_slot)
            tracker_report_slot(self, peer, peer->slot);
    }
}
