#include "tui/compare.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "console/format.h"
#include "wire/value.h"

enum { MOST_LISTED = 500, LABEL_WIDTH = 18 };

typedef enum fate { ADDED, REMOVED, CHANGED, FATES } fate;

typedef struct comparison {
    const dashboard *board;
    const model *before, *after;
    const filter *only;
    page *out;
} comparison;

static const char *arrow(void)
{
    return glyph(" → ", " -> ");
}

/* Ids start again with each run of a session, and a game may use one again for another type. */
static const model_record *twin_in(const comparison *self, const model *other,
                                   const model_record *record)
{
    const model_record *twin = model_find_record(other, record->entry.id);
    return twin && self->before->incarnation == self->after->incarnation &&
                   twin->type->count == record->type->count &&
                   strcmp(twin->type->name, record->type->name) == 0
               ? twin
               : NULL;
}

static bool same_observers(const model_record *a, const model_record *b)
{
    return a->seen_by_all == b->seen_by_all && a->observer_count == b->observer_count &&
           (!a->observer_count ||
            memcmp(a->observers, b->observers, a->observer_count * sizeof(pt_id)) == 0);
}

static bool same_record(const model_record *a, const model_record *b)
{
    for (size_t i = 0; i < a->type->count; i++)
        if (!value_equal(&a->cells[i].value, &b->cells[i].value))
            return false;
    return a->owner == b->owner && same_observers(a, b);
}

static bool passes(const comparison *self, const model *session, const model_record *record)
{
    cell_source at = dashboard_source(self->board, record);
    at.session = session;
    return record && filter_matches(self->only, &at);
}

static void format_owner(buffer *out, const model *session, const model_record *record)
{
    if (record->owner)
        format_peer(out, session, record->owner);
    else
        buffer_puts(out, "none");
}

/* Takes the text out of its buffer. Only a record's first line has its label. */
static void write_difference(const comparison *self, char *label, buffer *text)
{
    page_take(self->out, label, TONE_TEXT, text);
    *label = '\0';
}

static void write_changes(const comparison *self, char *label, const model_record *was,
                          const model_record *is)
{
    buffer text = {0};
    if (was->owner != is->owner) {
        buffer_puts(&text, "owner ");
        format_owner(&text, self->before, was);
        buffer_puts(&text, arrow());
        format_owner(&text, self->after, is);
        write_difference(self, label, &text);
    }
    if (!same_observers(was, is)) {
        buffer_puts(&text, "observers ");
        format_observers(&text, was);
        buffer_puts(&text, arrow());
        format_observers(&text, is);
        write_difference(self, label, &text);
    }
    for (size_t i = 0; i < is->type->count; i++) {
        if (value_equal(&was->cells[i].value, &is->cells[i].value))
            continue;
        buffer_printf(&text, "%s ", is->type->fields[i].name);
        records_format_field(&text, self->board, was, i, true);
        buffer_puts(&text, arrow());
        records_format_field(&text, self->board, is, i, true);
        write_difference(self, label, &text);
    }
}

static void write_record(const comparison *self, fate what, const model_record *record)
{
    char label[2 * PT_MAX_NAME];
    buffer text = {0};
    snprintf(label, sizeof label, "%c %s %" PRIu64, "+-~"[what], record -> type -> name,
             record -> entry.id);
    if (what == CHANGED) {
        write_changes(self, label, twin_in(self, self->before, record), record);
        return;
    }
    for (size_t i = 0; i < record->type->count; i++) {
        buffer_printf(&text, "%s%s ", i ? "   " : "", record->type->fields[i].name);
        records_format_field(&text, self->board, record, i, false);
    }
    page_take(self->out, label, what == ADDED ? TONE_GOOD : TONE_BAD, &text);
}

/* Counts the records with one fate, and writes the first `most` of them. */
static size_t walk(const comparison *self, fate what, size_t most)
{
    const model *own = what == REMOVED ? self->before : self->after;
    const model *other = what == REMOVED ? self->after : self->before;
    size_t count = 0;
    for (const model_record *one = id_map_first(&own->records); one; one = id_map_next(one)) {
        const model_record *twin = twin_in(self, other, one);
        if ((what == CHANGED ? twin && !same_record(twin, one) : !twin) &&
            (passes(self, own, one) || passes(self, other, twin)) && count++ < most)
            write_record(self, what, one);
    }
    return count;
}

static void write_records(const comparison *self, fate what)
{
    static const char *const names[] = {"added", "removed", "changed"};
    size_t count = walk(self, what, 0);
    buffer text = {0};
    buffer_printf(&text, "%zu record%s %s", count, count == 1 ? "" : "s", names[what]);
    if (count > MOST_LISTED)
        buffer_printf(&text, ": the first %d; a filter in Records narrows them", MOST_LISTED);
    page_heading(self->out, buffer_text(&text));
    buffer_free(&text);
    if (count > 0)
        walk(self, what, MOST_LISTED);
}

static void write_peers(const comparison *self, const char *label, const model *own,
                        const model *other)
{
    buffer names = {0};
    for (const model_peer *peer = id_map_first(&own->peers); peer; peer = id_map_next(peer)) {
        if (own->incarnation != other->incarnation || !model_find_peer(other, peer->entry.id)) {
            buffer_separate(&names, ", ");
            view_name_peer(&names, own, peer->entry.id);
        }
    }
    if (names.size)
        page_take(self->out, label, TONE_TEXT, &names);
}

static void write_settings(const comparison *self)
{
    buffer text = {0};
    for (size_t i = 0; i < self->after->setting_count; i++) {
        const model_setting *is = &self->after->settings[i];
        const model_setting *was = model_find_setting(self->before, is->field.name);
        if (!was || value_equal(&was->value, &is->value))
            continue;
        format_setting_value(&text, was, &was->value);
        buffer_puts(&text, arrow());
        format_setting_value(&text, is, &is->value);
        page_take(self->out, is->field.name, TONE_TEXT, &text);
    }
}

static void write_title(const comparison *self)
{
    const model *mark = self->board->time.mark;
    buffer text = {0};
    buffer_puts(&text, "From ");
    format_clock(&text, self->before->status.time_ms);
    buffer_puts(&text, self->before == mark ? " (the mark) to " : " to ");
    format_clock(&text, self->after->status.time_ms);
    buffer_puts(&text, self->after == mark ? " (the mark)" : "");
    page_heading(self->out, buffer_text(&text));
    buffer_free(&text);
    if (self->before->incarnation != self->after->incarnation)
        page_text(self->out, TONE_WARNING,
                  "The session restarted in between, so every row is new.");
    if (!(self->before->synced & self->after->synced & TABLE_BIT(TABLE_RECORDS)))
        page_text(self->out, TONE_WARNING, "At one of these moments, records were still arriving.");
}

void compare_write(const dashboard *board, page *out)
{
    const model *mark = board->time.mark, *shown = dashboard_model(board);
    const sheet *records = dashboard_sheet_of(board, &records_view);
    bool mark_first = board->time.mark_ms <= travel_moment_ms(board);
    comparison self = {board, mark_first ? mark : shown, mark_first ? shown : mark, records->only,
                       out};
    out->label_width = LABEL_WIDTH;
    write_title(&self);
    if (self.only)
        page_entry(out, "filter", TONE_CHANGED, buffer_text(&records->filter_text));
    write_peers(&self, "joined", self.after, self.before);
    write_peers(&self, "left", self.before, self.after);
    write_settings(&self);
    for (fate what = ADDED; what < FATES; what++)
        write_records(&self, what);
}
