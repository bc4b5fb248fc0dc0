#include "tui/chrome/tabs.h"

#include <inttypes.h>

#include "tui/state/navigate.h"

enum { WIDE = 100, SHORT_TITLE = 3, TAB_FRAME = 4, FILTER_FRAME = 8 };

/* How the tabs are shortened to fit. The current one always has its whole title. */
typedef struct tab_style {
    int gap;
    size_t first_short; /* tabs from this index on have short titles */
    size_t first_bare;  /* tabs from this index on show only their keys */
} tab_style;

static int title_width(const dashboard *self, size_t number, tab_style style)
{
    if (number == self->current || number < style.first_short)
        return text_columns(self->views[number].view->title);
    return number < style.first_bare ? SHORT_TITLE : 0;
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
    const view_state *tab = &self->views[number];
    bool active = number == self->current;
    const char *end = active ? "]" : title ? " " : "";
    line_writer start = *line;
    line_writer_printf(line, active ? TONE_TAB : TONE_KEY, "%s%s", active ? "[" : " ",
                       keymap_label(&self->keys, tab->name).text);
    line_writer_printf(line, active ? TONE_TAB : TONE_TEXT, " %.*s%s", title, tab->view->title,
                       end);
    dashboard_add_clickable(self, &start, line->x, navigate_to_view, number);
}

static void draw_tabs(dashboard *self, tab_style style, int room, line_writer *line)
{
    while (tabs_width(self, style) > room && style.first_short > 0)
        style.first_short--;
    while (tabs_width(self, style) > room && style.first_bare > 0)
        style.first_bare--;
    for (size_t i = 0; i < self->view_count; i++) {
        if (dashboard_has_tab(self, i)) {
            draw_tab(self, i, title_width(self, i, style), line);
            line_writer_skip(line, style.gap);
        }
    }
}

/* Uses a short form if the long one would take room from the tabs. */
static void draw_text_position(const dashboard *self, int tabs_room, line_writer *line)
{
    int last = self->scroll_top + self->visible_lines;
    fixed_text full =
        text_printf("lines %d-%d of %d", self->scroll_top + 1, last, self->total_lines);
    if (text_columns(full.text) + LINE_WRITER_GAP + tabs_room <= line_writer_room(line))
        line_writer_at_end(line, TONE_TEXT, "%s", full.text);
    else
        line_writer_at_end(line, TONE_TEXT, "%d/%d", last, self->total_lines);
}

static void draw_table_position(const dashboard *self, line_writer *line)
{
    const view_state *table = dashboard_view(self);
    size_t count = table->list.count;
    if (table->sorting)
        line_writer_at_end(line, TONE_TEXT, "sorting...");
    else if (table->filter)
        line_writer_at_end(line, TONE_TEXT, "%zu of %zu", count, table->list.total);
    else if (count > (size_t)self->visible_lines)
        line_writer_at_end(line, TONE_TEXT, "row %zu of %zu", MIN(table->cursor + 1, count), count);
}

void tabs_draw(dashboard *self, line_writer line)
{
    const view_state *table = dashboard_view(self);
    const session_mirror *session = dashboard_shown(self);
    uint64_t arrived = id_map_count(&session->records);
    const char *terms = self->showing == SHOWING_TABLE ? buffer_text(&table->filter_text) : "";
    tab_style style = {.gap = line_writer_room(&line) >= WIDE,
                       .first_short = self->view_count,
                       .first_bare = self->view_count};
    line_writer_split_end(&line, 1);
    if (session->incarnation && !(session->synced & TABLE_BIT(TABLE_RECORDS)))
        line_writer_at_end(&line, TONE_WARNING, "syncing records %" PRIu64 "/%" PRIu64, arrived,
                           MAX(arrived, session->status.records));
    if (self->showing == SHOWING_TABLE)
        draw_table_position(self, &line);
    else if (self->total_lines > self->visible_lines)
        draw_text_position(self, tabs_width(self, style), &line);
    draw_tabs(self, style,
              line_writer_room(&line) - (*terms ? text_columns(terms) + FILTER_FRAME : 0), &line);
    if (*terms) {
        line_writer_text(&line, TONE_LABEL, " filter ");
        line_writer_text(&line, TONE_CHANGED, terms);
    }
}
