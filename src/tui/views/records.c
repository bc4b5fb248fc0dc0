/* The Records view: the session's replicated state. */
#include <inttypes.h>

#include "tui/state/display.h"
#include "tui/views/detail.h"

enum { RECENT_MS = 3000 };

static pt_id peer_of(const void *row)
{
    return ((const mirror_record *)row)->owner;
}

static void write_observers(const session_mirror *session, const mirror_record *record,
                            scroll_text *out)
{
    buffer text = {0};
    for (size_t i = 0; i < record->observer_count; i++)
        buffer_printf(&text, "%s%s", i ? ", " : "",
                      display_peer(session, record->observers[i]).text);
    if (record->observer_count == 0)
        format_observers(&text, record);
    scroll_text_take_entry(out, "observers", TONE_TEXT, &text);
}

static void write_field(dashboard *self, const mirror_record *record, size_t field,
                        scroll_text *out)
{
    const session_mirror *session = dashboard_shown(self);
    int64_t changed_ms = record->cells[field].changed_ms;
    bool recent = changed_ms && (double)session->status.time_ms - (double)changed_ms < RECENT_MS;
    line_writer margin = line_writer_at(out->within, out->lines - out->top);
    buffer text = {0};
    if (field == self->field)
        self->field_line = out->lines;
    line_writer_text(&margin, TONE_KEY, field == self->field ? ">" : " ");
    line_writer_text(&margin, TONE_CHANGED, recent ? "*" : "");
    display_field(&text, self, record, field, true);
    scroll_text_take_entry(out, record->type->fields[field].name, recent ? TONE_CHANGED : TONE_TEXT,
                           &text);
}

static void write_detail(dashboard *self, const void *row, scroll_text *out)
{
    const session_mirror *session = dashboard_shown(self);
    const mirror_record *record = row;
    for (size_t i = 0; i < record->type->count; i++) {
        int width = text_columns(record->type->fields[i].name);
        out->label_width = MAX(out->label_width, MIN(width, DETAIL_WIDEST_LABEL));
    }
    scroll_text_heading(out, "%s %" PRIu64, record->type->name, record->entry.id);
    fixed_text owner = record->owner ? display_peer(session, record->owner) : text_printf("none");
    scroll_text_entry(out, "owner", TONE_TEXT, owner.text);
    write_observers(session, record, out);
    scroll_text_heading(out, "Fields (* changed in the last 3 s; %s shows a field's history)",
                        keymap_label(&self->keys, "detail").text);
    for (size_t i = 0; i < record->type->count; i++)
        write_field(self, record, i, out);
}

const view records_view = {
    .title = "Records",
    .rows = ROWS_RECORDS,
    .source = TABLE_RECORDS,
    .selection = SELECT_NEIGHBOUR,
    .when_empty = "The session holds no records. They appear here when it reports the game's "
                  "state, often from the first player on.",
    .filter_example = "id>2 type=Enemy hp<20",
    .peer_of = peer_of,
    .title_column = "type",
    .write_detail = write_detail,
};
