#include "game/track/effects.h"

#include <string.h>

#include "base/hash.h"
#include "base/parse.h"
#include "base/util.h"

enum { SAME_EVENT_MS = 1000 };

/* A server's broadcast is seen once for each player, and should be one event. The same text sent
 * twice to one player is two events. */
static bool is_repeated_broadcast(tracker *self, const tracked_peer *source, const step *action,
                                  const char *text)
{
    unsigned text_hash;
    HASH_VALUE(text, (unsigned)strlen(text), text_hash);
    uint64_t hash = (uint64_t)text_hash << 32 ^ (uintptr_t)action;
    for (size_t i = 0; i < COUNT(self->recent_events); i++) {
        const struct recent_event *earlier = &self->recent_events[i];
        if (earlier->hash == hash && self->now_ms - earlier->time_ms < SAME_EVENT_MS &&
            earlier->peer != source->id)
            return true;
    }
    self->recent_events[self->next_recent++ % COUNT(self->recent_events)] =
        (struct recent_event){.hash = hash, .time_ms = self->now_ms, .peer = source->id};
    return false;
}

static bool is_about(const tracker *self, const tracked_peer *one, const effect *about)
{
    if (about->step->name == SYMBOL_SLOT)
        return one->slot >= 0 && datum_equal(&(datum){.value = pt_int(one->slot)}, &about->value);
    return datum_equal(&one->memory[self->profile->symbols[about->step->name].memory],
                       &about->value);
}

static tracked_peer *find_about(const tracker *self, tracked_peer *source, const effect *about)
{
    if (source->id && is_about(self, source, about))
        return source;
    const pt_value *value = &about->value.value;
    if (about->step->name == SYMBOL_SLOT && (value->kind == PT_INT || value->kind == PT_UINT))
        return tracker_find_in_slot(self, value->as.natural);
    tracked_peer *found = self->peers;
    while (found && !is_about(self, found, about))
        found = found->next;
    return found;
}

void effects_append_text(buffer *out, const char *text, const tracked_peer *subject)
{
    for (const char *at = text; *at;) {
        size_t size = strcspn(at, PEER_MARK);
        buffer_append(out, at, size);
        if (at[size])
            tracked_peer_append_name(out, subject);
        at += size + (at[size] != '\0');
    }
}

/* An effect's value as a console shows it: a label as text, and with {peer} filled in. */
static pt_value display_value(const datum *value, const tracked_peer *subject, buffer *scratch)
{
    if (value->value.kind != PT_TEXT)
        return value->labels ? datum_as(value, PT_TEXT, scratch) : value->value;
    buffer_truncate(scratch, 0);
    effects_append_text(scratch, value->value.as.text, subject);
    return pt_text(buffer_text(scratch));
}

static void set_peer_property(tracker *self, tracked_peer *subject, const effect *one,
                              buffer *scratch)
{
    const char *what = one->step->subject;
    if (name_equal(what, "name")) {
        tracker_report_name(self, subject, datum_as(&one->value, PT_TEXT, scratch).as.text);
    } else if (name_equal(what, "slot")) {
        pt_value slot = datum_as(&one->value, PT_INT, scratch);
        tracker_report_slot(self, subject, slot.kind == PT_INT ? slot.as.integer : PT_NO_SLOT);
    } else {
        tracker_report_detail(self, subject, what, display_value(&one->value, subject, scratch));
    }
}

static void set_fact(tracker *self, const char *name, pt_value value)
{
    size_t i = 0;
    while (i < COUNT(self->facts) && self->facts[i] && strcmp(self->facts[i], name) != 0)
        i++;
    if (i < COUNT(self->facts) && pt_agent_set_fact(self->agent, name, value))
        self->facts[i] = name;
}

static void raise_event(tracker *self, tracked_peer *source, bool from_player,
                        const tracked_peer *subject, const effect *one)
{
    buffer label = {0};
    buffer text = {0};
    display_value(&(datum){.value = datum_as(&one->value, PT_TEXT, &label)}, subject, &text);
    if (from_player || !is_repeated_broadcast(self, source, one->step, buffer_text(&text)))
        tracker_event(self, source, one->step->subject, subject ? subject->id : 0,
                      buffer_text(&text));
    buffer_free(&label);
    buffer_free(&text);
}

/* A packet's `frozen` steps make one report. Without `frozen seconds` there is none. */
static void report_freeze(tracker *self, const effect *const parts[FROZEN_PARTS])
{
    buffer texts[FROZEN_PARTS] = {0};
    if (!parts[FROZEN_SECONDS])
        return;
    pt_value seconds = datum_as(&parts[FROZEN_SECONDS]->value, PT_FLOAT, texts);
    if (seconds.kind == PT_FLOAT) {
        double left_ms = MIN(seconds.as.real * 1000, UINT32_MAX);
        pt_freeze freeze = {.left_ms = seconds.as.real > 0 ? (uint32_t)left_ms : 0};
        const char **shown[] = {[FROZEN_BY] = &freeze.admin, [FROZEN_REASON] = &freeze.reason};
        for (size_t i = FROZEN_BY; i < FROZEN_PARTS; i++) {
            pt_value text = parts[i] ? datum_as(&parts[i]->value, PT_TEXT, texts + i) : pt_none();
            *shown[i] = text.kind == PT_TEXT ? text.as.text : NULL;
        }
        pt_agent_report_freeze(self->agent, seconds.as.real != 0 ? &freeze : NULL);
    }
    for (size_t i = 0; i < FROZEN_PARTS; i++)
        buffer_free(&texts[i]);
}

void effects_apply(tracker *self, tracked_peer *source, bool from_player, const decoder *decoded)
{
    buffer scratch = {0};
    const effect *frozen[FROZEN_PARTS] = {0};
    ptrdiff_t about = -1;
    tracked_peer *found = NULL;
    for (const effect *one = decoded->effects; one < decoded->effects + decoded->effect_count;
         one++) {
        const step *action = one->step;
        if (one->about != about && one->about >= 0)
            found = find_about(self, source, &decoded->effects[one->about]);
        about = one->about;
        tracked_peer *subject = about < 0 ? source : found;
        if (action->kind == STEP_PEER && subject)
            set_peer_property(self, subject, one, &scratch);
        else if (action->kind == STEP_REMEMBER && about >= 0 && subject)
            memory_store(self->profile, subject->memory, action->name, &one->value);
        else if (action->kind == STEP_UPDATE)
            tracker_update_record(self, action->index, &one->value.value,
                                  decoded->fields ? decoded->fields + one->first_field : NULL,
                                  from_player || about >= 0, subject);
        else if (action->kind == STEP_DELETE)
            tracker_delete_record(self, action->index, &one->value.value);
        else if (action->kind == STEP_CLEAR)
            tracker_clear_records(self, action->index);
        else if (action->kind == STEP_SETTING)
            tracker_report_setting(self, action->index, &one->value);
        else if (action->kind == STEP_FACT)
            set_fact(self, action->subject, display_value(&one->value, subject, &scratch));
        else if (action->kind == STEP_FROZEN && !from_player)
            frozen[action->index] = one;
        else if (action->kind == STEP_EVENT)
            raise_event(self, source, from_player, subject, one);
    }
    report_freeze(self, frozen);
    buffer_free(&scratch);
}
