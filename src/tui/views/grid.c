#include "tui/views/grid.h"

#include <limits.h>
#include <string.h>

#include "base/parse.h"
#include "tui/state/navigate.h"

enum {
    MARGIN = 2,         /* for the selection's mark */
    LONGEST_WHOLE = 20, /* a cell up to this wide is never cut */
    WIDEST_DRAWING = MIRROR_HISTORY_SECONDS
};

/* A column widens for what it has shown and never narrows again, so that the table holds still. */
static void measure_column(view_state *rows, size_t number, cell_source at, size_t end)
{
    const column *shown = &rows->columns[number];
    span *size = &rows->spans[number];
    bool sorted = view_state_sorts_by(rows, number);
    buffer text = {0};
    at.width = WIDEST_DRAWING;
    for (size_t i = rows->top; i < end; i++) {
        at.row = rows->list.rows[i].row;
        buffer_truncate(&text, 0);
        column_format(shown, &at, &text);
        int width = text_columns(buffer_text(&text));
        size->wanted = MAX(size->wanted, width);
        if (width <= LONGEST_WHOLE)
            size->least = MAX(size->least, width);
    }
    buffer_free(&text);
    size->least = MAX(size->least, MAX((int)shown->width, text_columns(shown->title)));
    size->priority = sorted ? INT_MAX : shown->priority;
}

static void click_title(dashboard *self, size_t number)
{
    view_state_sort(dashboard_view(self), number);
}

static void click_row(dashboard *self, size_t position)
{
    view_state *rows = dashboard_view(self);
    if (view_state_selection(rows) && rows->cursor == position)
        navigate_enter(self);
    else
        view_state_select(rows, position);
}

/* The order's mark follows the title, in the gap if need be. */
static void draw_title(dashboard *self, size_t number, line_writer *line)
{
    const view_state *rows = dashboard_view(self);
    const column *shown = &rows->columns[number];
    int width = rows->spans[number].width;
    bool sorted = view_state_sorts_by(rows, number);
    const char *mark = !sorted ? "" : rows->order.descending ? glyph("▼", "v") : glyph("▲", "^");
    tone style = sorted ? TONE_SORTED : TONE_HEADING;
    line_writer start = *line;
    line_writer_cell(line, style, "", shown->align_right ? width - text_columns(shown->title) : 0,
                     false);
    line_writer_text(line, style, shown->title);
    line_writer_cell(line, style, mark, start.x + width + 1 - line->x, false);
    line_writer_skip(line, LAYOUT_GAP - 1);
    dashboard_add_clickable(self, &start, line->x, click_title, number);
}

static void draw_titles(dashboard *self, line_writer line)
{
    const view_state *rows = dashboard_view(self);
    line_writer bar = line;
    line_writer_fill(&bar, TONE_HEADING, " ");
    line_writer_skip(&line, MARGIN);
    for (size_t i = 0; i < rows->column_count; i++)
        if (rows->spans[i].width > 0)
            draw_title(self, i, &line);
}

static bool is_alerted(row_kind kind, const void *row)
{
    return (kind == ROWS_PEERS && ((const mirror_peer *)row)->alerted) ||
           (kind == ROWS_RECORDS && ((const mirror_record *)row)->alerted) ||
           (kind == ROWS_SESSIONS && ((const fleet_row *)row)->alerts > 0);
}

static bool shows_silence(const view_state *rows)
{
    for (size_t i = 0; i < rows->column_count; i++)
        if (rows->spans[i].width > 0 && list_find("state,silent", rows->columns[i].key) >= 0)
            return true;
    return false;
}

/* Where no column tells of a peer's silence, its state takes the place of its round trip, and of as
 * many of the link's other figures as it needs. Returns the last column that it takes. */
static size_t draw_silence(const view_state *rows, size_t first, cell_source at, tone style,
                           line_writer *line)
{
    column state;
    buffer text = {0};
    size_t last = first;
    int width = rows->spans[first].width;
    column_find(ROWS_PEERS, "state", &state, NULL);
    column_format(&state, &at, &text);
    for (size_t i = first + 1; i < rows->column_count && width < (int)text.size; i++) {
        if (rows->spans[i].width == 0)
            continue;
        if (list_find("jitter,loss,history,in,out", rows->columns[i].key) < 0)
            break;
        width += LAYOUT_GAP + rows->spans[i].width;
        last = i;
    }
    line_writer_cell(line, style, buffer_text(&text), width, false);
    buffer_free(&text);
    return last;
}

static void draw_row(dashboard *self, size_t position, line_writer line)
{
    const view_state *rows = dashboard_view(self);
    cell_source at = dashboard_source(self, rows->list.rows[position].row);
    bool selected = view_state_selection(rows) && position == rows->cursor;
    line_writer bar = line;
    buffer text = {0};
    dashboard_add_clickable(self, &line, line.end, click_row, position);
    bool alerted = is_alerted(rows->view->rows, at.row);
    bool silence_hidden = rows->view->rows == ROWS_PEERS &&
                          ((const mirror_peer *)at.row)->silent_s && !shows_silence(rows);
    if (selected)
        line_writer_cell(&bar, TONE_SELECTED, alerted ? ">!" : ">", line_writer_room(&bar), false);
    else if (alerted)
        line_writer_text(&bar, TONE_BAD, " !");
    line_writer_skip(&line, MARGIN);
    for (size_t i = 0; i < rows->column_count; i++) {
        const column *shown = &rows->columns[i];
        at.width = (size_t)rows->spans[i].width;
        if (at.width == 0)
            continue;
        if (silence_hidden && strcmp(shown->key, "rtt") == 0) {
            i = draw_silence(rows, i, at, selected ? TONE_SELECTED : TONE_WARNING, &line);
        } else {
            buffer_truncate(&text, 0);
            column_format(shown, &at, &text);
            line_writer_cell(&line, selected ? TONE_SELECTED : rows->view->tone_of(shown, at.row),
                             buffer_text(&text), (int)at.width, shown->align_right);
        }
        line_writer_skip(&line, LAYOUT_GAP);
    }
    buffer_free(&text);
}

static void format_when_empty(buffer *out, const dashboard *self, const view *kind)
{
    buffer_puts(out, kind->when_empty);
    if (!kind->when_empty_key)
        return;
    key_label key = keymap_label(&self->keys, kind->when_empty_key);
    if (*key.text)
        buffer_printf(out, " %s.", key.text);
    else
        buffer_printf(out, " %s to type \"%s\".", keymap_label(&self->keys, "command").text,
                      kind->when_empty_key);
}

static void explain_emptiness(dashboard *self, area within)
{
    const view_state *rows = dashboard_view(self);
    const session_mirror *session = dashboard_shown(self);
    scroll_text out = {.screen = self->screen, .within = area_inset(within, MARGIN), .lines = 2};
    const char *withheld = rows->view->why_withheld ? rows->view->why_withheld(session) : NULL;
    buffer text = {0};
    if (rows->list.total > 0)
        buffer_printf(&text, "No %s match the filter. %s changes it and %s clears it.",
                      rows->view->name, keymap_label(&self->keys, "filter").text,
                      keymap_label(&self->keys, "back").text);
    else if (session->incarnation && withheld)
        buffer_printf(&text, "You are a %s here: %s.", role_name(session->role), withheld);
    else if (session->synced & TABLE_BIT(rows->view->source))
        format_when_empty(&text, self, rows->view);
    else if (session->incarnation)
        buffer_printf(&text, "The %s have not arrived yet.", rows->view->name);
    else
        buffer_puts(&text, "Waiting for the session. The dashboard keeps trying by itself.");
    scroll_text_paragraph(&out, TONE_TEXT, buffer_text(&text));
    buffer_free(&text);
    pt_error finding;
    if (!self->modal && view_state_filter_warning(rows, session, &finding))
        scroll_text_paragraph(&out, TONE_WARNING, finding.text);
}

void grid_draw(dashboard *self, area within)
{
    view_state *rows = dashboard_view(self);
    size_t height = (size_t)MAX(within.height - 1, 0);
    rows->top = layout_scroll(rows->top, rows->cursor, rows->list.count, height);
    size_t end = MIN(rows->top + height, rows->list.count);
    self->visible_lines = (int)height;
    for (size_t i = 0; i < rows->column_count; i++)
        measure_column(rows, i, dashboard_source(self, NULL), end);
    layout_columns(rows->spans, rows->column_count, within.width - MARGIN - 1);
    draw_titles(self, line_writer_at(self->screen, within, 0));
    for (size_t i = rows->top; i < end; i++) {
        draw_row(self, i, line_writer_at(self->screen, within, (int)(i - rows->top) + 1));
        dashboard_watch(self, rows->view->rows, rows->list.rows[i].id);
    }
    if (rows->list.count == 0)
        explain_emptiness(self, within);
}
