#include "tui/views/compare.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "console/text/format.h"
#include "tui/state/display.h"
#include "wire/value.h"

enum { MOST_LISTED = 500, LABEL_WIDTH = 18, FIELD_GAP = 3 };

typedef enum fate { ADDED, REMOVED, CHANGED, FATES } fate;

typedef struct comparison {
    const dashboard *dash;
    const session_mirror *before, *after;
    const filter *only;
    scroll_text *out;
} comparison;

typedef struct finding {
    pt_id id;
    const mirror_record *record;
} finding;

/* The records with the lowest ids among those of one fate, found without sorting them all. */
typedef struct shortlist {
    finding rows[2 * MOST_LISTED];
    size_t kept, count;
} shortlist;

static const char *arrow(void)
{
    return glyph(" → ", " -> ");
}

/* Ids start again with each run of a session, and a game may use one again for another type. */
static const mirror_record *twin_in(const comparison *self, const session_mirror *other,
                                    const mirror_record *record)
{
    const mirror_record *twin = mirror_find_record(other, record->entry.id);
    return twin && self->before->incarnation == self->after->incarnation &&
                   twin->type->count == record->type->count &&
                   strcmp(twin->type->name, record->type->name) == 0
               ? twin
               : NULL;
}

static bool same_observers(const mirror_record *a, const mirror_record *b)
{
    return a->seen_by_all == b->seen_by_all && a->observer_count == b->observer_count &&
           (!a->observer_count ||
            memcmp(a->observers, b->observers, a->observer_count * sizeof(pt_id)) == 0);
}

static bool same_record(const mirror_record *a, const mirror_record *b)
{
    for (size_t i = 0; i < a->type->count; i++)
        if (!value_equal(&a->cells[i].value, &b->cells[i].value))
            return false;
    return a->owner == b->owner && same_observers(a, b);
}

static bool passes(const comparison *self, const session_mirror *session,
                   const mirror_record *record)
{
    cell_source at = dashboard_source(self->dash, record);
    at.session = session;
    return record && filter_matches(self->only, &at);
}

static void format_owner(buffer *out, const session_mirror *session, const mirror_record *record)
{
    if (record->owner)
        format_peer(out, session, record->owner);
    else
        buffer_puts(out, "none");
}

/* Takes the text out of its buffer. Only a record's first line has its label. */
static void write_difference(const comparison *self, char *label, buffer *text)
{
    scroll_text_take_entry(self->out, label, TONE_TEXT, text);
    *label = '\0';
}

static void write_changes(const comparison *self, char *label, const mirror_record *was,
                          const mirror_record *is)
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
        display_field(&text, self->dash, was, i, true);
        buffer_puts(&text, arrow());
        display_field(&text, self->dash, is, i, true);
        write_difference(self, label, &text);
    }
}

/* Lines break between fields, so that no name is parted from its value. */
static void write_fields(const comparison *self, const char *label, tone style,
                         const mirror_record *record)
{
    int room = self->out->within.width - scroll_text_indent(self->out);
    buffer line = {0}, field = {0};
    for (size_t i = 0; i < record->type->count; i++) {
        buffer_printf(&field, "%s ", record->type->fields[i].name);
        display_field(&field, self->dash, record, i, false);
        if (i > 0 &&
            text_columns(buffer_text(&line)) + FIELD_GAP + text_columns(buffer_text(&field)) >
                room) {
            scroll_text_take_entry(self->out, label, style, &line);
            label = "";
        }
        buffer_printf(&line, "%*s%s", line.size ? FIELD_GAP : 0, "", buffer_text(&field));
        buffer_truncate(&field, 0);
    }
    scroll_text_take_entry(self->out, label, style, &line);
    buffer_free(&field);
}

static void write_record(const comparison *self, fate what, const mirror_record *record)
{
    char label[2 * PT_MAX_NAME];
    char sign = "+-~"[what];
    snprintf(label, sizeof label, "%c %s %" PRIu64, sign, record->type->name, record->entry.id);
    if (what == CHANGED)
        write_changes(self, label, twin_in(self, self->before, record), record);
    else
        write_fields(self, label, what == ADDED ? TONE_GOOD : TONE_BAD, record);
}

static int by_id(const void *a, const void *b)
{
    pt_id first = ((const finding *)a)->id, second = ((const finding *)b)->id;
    return (first > second) - (first < second);
}

static void keep_lowest(shortlist *list)
{
    qsort(list->rows, list->kept, sizeof *list->rows, by_id);
    list->kept = MIN(list->kept, (size_t)MOST_LISTED);
}

static void nominate(shortlist *list, const mirror_record *record)
{
    if (list->kept == COUNT(list->rows))
        keep_lowest(list);
    bool trimmed = list->count++ >= COUNT(list->rows);
    if (!trimmed || record->entry.id < list->rows[MOST_LISTED - 1].id)
        list->rows[list->kept++] = (finding){record->entry.id, record};
}

static void gather(const comparison *self, fate what, shortlist *list)
{
    const session_mirror *own = what == REMOVED ? self->before : self->after;
    const session_mirror *other = what == REMOVED ? self->after : self->before;
    for (const mirror_record *one = id_map_first(&own->records); one; one = id_map_next(one)) {
        const mirror_record *twin = twin_in(self, other, one);
        if ((what == CHANGED ? twin && !same_record(twin, one) : !twin) &&
            (passes(self, own, one) || passes(self, other, twin)))
            nominate(list, one);
    }
    keep_lowest(list);
}

/* Returns how many records have this fate. */
static size_t write_records(const comparison *self, fate what)
{
    static const char *const names[] = {"added", "removed", "changed"};
    shortlist list = {0};
    buffer text = {0};
    gather(self, what, &list);
    if (list.count == 0)
        return 0;
    buffer_printf(&text, "%zu record%s %s", list.count, list.count == 1 ? "" : "s", names[what]);
    if (list.count > MOST_LISTED)
        buffer_printf(&text, ": the first %d; a filter in Records narrows them", MOST_LISTED);
    scroll_text_heading(self->out, buffer_text(&text));
    buffer_free(&text);
    for (size_t i = 0; i < list.kept; i++)
        write_record(self, what, list.rows[i].record);
    return list.count;
}

static void write_sameness(const comparison *self)
{
    const keymap *keys = &self->dash->keys;
    buffer text = {0};
    buffer_printf(&text,
                  "%s and %s step to another moment, and %s moves the mark to the shown one.",
                  keymap_label(keys, "earlier").text, keymap_label(keys, "later").text,
                  keymap_label(keys, "mark").text);
    scroll_text_heading(self->out, "No record differs");
    scroll_text_paragraph(self->out, TONE_TEXT, buffer_text(&text));
    buffer_free(&text);
}

static void write_peers(const comparison *self, const char *label, const session_mirror *own,
                        const session_mirror *other)
{
    buffer names = {0};
    for (const mirror_peer *peer = id_map_first(&own->peers); peer; peer = id_map_next(peer)) {
        if (own->incarnation != other->incarnation || !mirror_find_peer(other, peer->entry.id)) {
            buffer_separate(&names, ", ");
            display_peer(&names, own, peer->entry.id);
        }
    }
    if (names.size)
        scroll_text_take_entry(self->out, label, TONE_TEXT, &names);
}

static void write_settings(const comparison *self)
{
    buffer text = {0};
    for (size_t i = 0; i < self->after->setting_count; i++) {
        const setting_def *is = &self->after->settings[i];
        const setting_def *was = mirror_find_setting(self->before, is->field.name);
        if (!was || value_equal(&was->value, &is->value))
            continue;
        format_setting_value(&text, was, &was->value);
        buffer_puts(&text, arrow());
        format_setting_value(&text, is, &is->value);
        scroll_text_take_entry(self->out, is->field.name, TONE_TEXT, &text);
    }
}

static void write_title(const comparison *self)
{
    const session_mirror *mark = self->dash->playback.mark;
    buffer text = {0};
    buffer_puts(&text, "From ");
    format_clock(&text, self->before->status.time_ms);
    buffer_puts(&text, self->before == mark ? " (the mark) to " : " to ");
    format_clock(&text, self->after->status.time_ms);
    buffer_puts(&text, self->after == mark ? " (the mark)" : "");
    scroll_text_heading(self->out, buffer_text(&text));
    buffer_free(&text);
    if (self->before->incarnation != self->after->incarnation)
        scroll_text_paragraph(self->out, TONE_WARNING,
                              "The session restarted in between, so every row is new.");
    if (!(self->before->synced & self->after->synced & TABLE_BIT(TABLE_RECORDS)))
        scroll_text_paragraph(self->out, TONE_WARNING,
                              "At one of these moments, records were still arriving.");
}

void compare_write(const dashboard *dash, scroll_text *out)
{
    const session_mirror *mark = dash->playback.mark, *shown = dashboard_shown(dash);
    const view_state *records = dashboard_view_of(dash, ROWS_RECORDS);
    bool mark_first = dash->playback.mark_ms <= playback_moment_ms(dash);
    comparison self = {dash, mark_first ? mark : shown, mark_first ? shown : mark, records->filter,
                       out};
    out->label_width = LABEL_WIDTH;
    write_title(&self);
    if (self.only)
        scroll_text_entry(out, "filter", TONE_CHANGED, buffer_text(&records->filter_text));
    write_peers(&self, "joined", self.after, self.before);
    write_peers(&self, "left", self.before, self.after);
    write_settings(&self);
    size_t differing = 0;
    for (fate what = ADDED; what < FATES; what++)
        differing += write_records(&self, what);
    if (differing == 0)
        write_sameness(&self);
}
