#include "tui/chrome/tabs.h"

#include <inttypes.h>

#include "tui/state/navigate.h"

enum { ROOMY = 100, SHORT_TITLE = 3, TAB_FRAME = 4, FILTER_FRAME = 8 };

typedef struct tab_style {
    int gap;
    size_t whole;  /* the tabs from this one on have short titles, */
    size_t titled; /* and from this one on, only their keys */
} tab_style;

static int title_width(const dashboard *self, size_t number, tab_style style)
{
    if (number == self->current || number < style.whole)
        return text_columns(self->views[number].view->title);
    return number < style.titled ? SHORT_TITLE : 0;
}

static int tabs_width(const dashboard *self, tab_style style)
{
    int width = 0;
    for (size_t i = 0; i < self->view_count; i++) {
        int title = title_width(self, i, style);
        if (dashboard_has_tab(self, i))
            width += (title ? title + TAB_FRAME : TAB_FRAME - 1) + style.gap;
    }
    return width;
}

static void draw_tab(dashboard *self, size_t number, int title, line_writer *line)
{
    bool active = number == self->current;
    line_writer start = *line;
    line_writer_printf(line, active ? TONE_TAB : TONE_KEY, "%s%s", active ? "[" : " ",
                       keymap_label(&self->keys, self->views[number].view->name).text);
    line_writer_printf(line, active ? TONE_TAB : TONE_TEXT, " %.*s%s", title,
                       self->views[number].view->title,
                       active  ? "]"
                       : title ? " "
                               : "");
    dashboard_add_clickable(self, &start, line->x, navigate_to_view, number);
}

static void draw_tabs(dashboard *self, tab_style style, int room, line_writer *line)
{
    while (tabs_width(self, style) > room && style.whole > 0)
        style.whole--;
    while (tabs_width(self, style) > room && style.titled > 0)
        style.titled--;
    for (size_t i = 0; i < self->view_count; i++) {
        if (dashboard_has_tab(self, i)) {
            draw_tab(self, i, title_width(self, i, style), line);
            line_writer_skip(line, style.gap);
        }
    }
}

static void format_sync_progress(buffer *out, const session_mirror *session)
{
    uint64_t arrived = id_map_count(&session->records);
    if (session->incarnation && !(session->synced & TABLE_BIT(TABLE_RECORDS)))
        buffer_printf(out, "syncing records %" PRIu64 "/%" PRIu64, arrived,
                      MAX(arrived, session->status.records));
}

/* Where the lines in full would take more than `room`, only the last in sight is told. */
static void format_page_position(buffer *out, const dashboard *self, int room)
{
    int last = self->scroll_top + self->visible_lines;
    if (self->total_lines <= self->visible_lines)
        return;
    buffer_printf(out, "lines %d-%d of %d", self->scroll_top + 1, last, self->total_lines);
    if ((int)out->size > room) {
        buffer_truncate(out, 0);
        buffer_printf(out, "%d/%d", last, self->total_lines);
    }
}

static void format_table_position(buffer *out, const dashboard *self)
{
    const view_state *rows = dashboard_view(self);
    if (rows->sorting)
        buffer_puts(out, "sorting...");
    else if (rows->filter)
        buffer_printf(out, "%zu of %zu", rows->list.count, rows->list.total);
    else if (rows->list.count > (size_t)self->visible_lines)
        buffer_printf(out, "row %zu of %zu", MIN(rows->cursor + 1, rows->list.count),
                      rows->list.count);
}

static void draw_position(const dashboard *self, int kept_for_tabs, line_writer *line)
{
    buffer text = {0};
    format_sync_progress(&text, dashboard_shown(self));
    line_writer_at_end(line, TONE_WARNING, buffer_text(&text));
    buffer_truncate(&text, 0);
    if (self->showing == SHOWING_TABLE)
        format_table_position(&text, self);
    else
        format_page_position(&text, self, line_writer_room(line) - kept_for_tabs - LINE_WRITER_GAP);
    line_writer_at_end(line, TONE_TEXT, buffer_text(&text));
    buffer_free(&text);
}

void tabs_draw(dashboard *self, line_writer line)
{
    const view_state *rows = dashboard_view(self);
    const char *terms = self->showing == SHOWING_TABLE ? buffer_text(&rows->filter_text) : "";
    tab_style style = {.gap = line_writer_room(&line) >= ROOMY,
                       .whole = self->view_count,
                       .titled = self->view_count};
    line_writer_split_end(&line, 1);
    draw_position(self, tabs_width(self, style), &line);
    draw_tabs(self, style,
              line_writer_room(&line) - (*terms ? text_columns(terms) + FILTER_FRAME : 0), &line);
    if (*terms) {
        line_writer_text(&line, TONE_LABEL, " filter ");
        line_writer_text(&line, TONE_CHANGED, terms);
    }
}
