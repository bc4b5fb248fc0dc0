#include "tui/views/grid.h"

#include <limits.h>
#include <string.h>

#include "base/parse.h"
#include "tui/state/navigate.h"

enum {
    MARGIN = 2,           /* for the selection and alert marks */
    MAX_UNCUT_WIDTH = 20, /* a cell up to this wide is never cut */
    MAX_SPARKLINE_WIDTH = MIRROR_HISTORY_SECONDS
};

/* Columns widen to fit the visible rows and never narrow, so that the table does not jitter. */
static void measure_column(view_state *table, size_t number, cell_source source, size_t end)
{
    const column *shown = &table->columns[number];
    span *size = &table->spans[number];
    buffer text = {0};
    source.width = MAX_SPARKLINE_WIDTH;
    for (size_t i = table->top; i < end; i++) {
        source.row = table->list.rows[i].row;
        buffer_truncate(&text, 0);
        column_format(shown, &source, &text);
        int width = text_columns(buffer_text(&text));
        size->wanted = MAX(size->wanted, width);
        if (width <= MAX_UNCUT_WIDTH)
            size->least = MAX(size->least, width);
    }
    buffer_free(&text);
    size->least = MAX(size->least, MAX((int)shown->width, text_columns(shown->title)));
    size->priority = view_state_sorts_by(table, number) ? INT_MAX - 1 : shown->priority;
    if (shown == view_state_cursor_column(table))
        size->priority = INT_MAX;
}

static void click_title(dashboard *self, size_t number)
{
    view_state_sort(dashboard_view(self), number);
}

static void click_row(dashboard *self, size_t position)
{
    view_state *table = dashboard_view(self);
    if (view_state_selection(table) && table->cursor == position)
        navigate_enter(self);
    else
        view_state_select(table, position);
}

/* The sort arrow follows the title, and may use the gap between columns. */
static void draw_title(dashboard *self, size_t number, line_writer *line)
{
    const view_state *table = dashboard_view(self);
    const column *shown = &table->columns[number];
    int width = table->spans[number].width;
    bool sorted = view_state_sorts_by(table, number);
    const char *mark = !sorted ? "" : table->order.descending ? glyph("▼", "v") : glyph("▲", "^");
    tone style = shown == view_state_cursor_column(table) ? TONE_PAUSED
                 : sorted                                 ? TONE_SORTED
                                                          : TONE_HEADING;
    line_writer start = *line;
    line_writer_cell(line, style, "", shown->align_right ? width - text_columns(shown->title) : 0,
                     false);
    line_writer_text(line, style, shown->title);
    line_writer_cell(line, style, mark, start.x + width + 1 - line->x, false);
    line_writer_skip(line, LAYOUT_GAP - 1);
    dashboard_add_clickable(self, &start, line->x, click_title, number);
}

static bool is_alerted(row_kind kind, const void *row)
{
    return (kind == ROWS_PEERS && ((const mirror_peer *)row)->alerted) ||
           (kind == ROWS_RECORDS && ((const mirror_record *)row)->alerted) ||
           (kind == ROWS_SESSIONS && ((const session_summary *)row)->alerts > 0);
}

static bool shows_silence(const view_state *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->spans[i].width > 0 && list_find("state,silent", table->columns[i].key) >= 0)
            return true;
    return false;
}

/* If no visible column shows that a peer is silent, its state is drawn over its round trip, and
 * over as many of the following link columns as it needs. Returns the last column covered. */
static size_t draw_silence(const view_state *table, size_t first, cell_source source, tone style,
                           line_writer *line)
{
    column state;
    buffer text = {0};
    size_t last = first;
    int width = table->spans[first].width;
    column_find(ROWS_PEERS, "state", &state, NULL);
    column_format(&state, &source, &text);
    for (size_t i = first + 1; i < table->column_count && width < (int)text.size; i++) {
        if (table->spans[i].width == 0)
            continue;
        if (list_find("jitter,loss,history,in,out", table->columns[i].key) < 0)
            break;
        width += LAYOUT_GAP + table->spans[i].width;
        last = i;
    }
    line_writer_cell(line, style, text_from(&text).text, width, false);
    return last;
}

static tone cell_tone(const view *def, const column *shown, const void *row)
{
    if (def->tone_of)
        return def->tone_of(shown, row);
    return def->title_column && strcmp(shown->key, def->title_column) == 0 ? TONE_TITLE : TONE_TEXT;
}

static void draw_row(dashboard *self, size_t position, line_writer line)
{
    const view_state *table = dashboard_view(self);
    cell_source source = dashboard_source(self, table->list.rows[position].row);
    bool selected = view_state_selection(table) && position == table->cursor;
    line_writer bar = line;
    buffer text = {0};
    dashboard_add_clickable(self, &line, line.end, click_row, position);
    bool alerted = is_alerted(table->view->rows, source.row);
    bool silence_hidden = table->view->rows == ROWS_PEERS &&
                          ((const mirror_peer *)source.row)->silent_s && !shows_silence(table);
    if (selected)
        line_writer_cell(&bar, TONE_SELECTED, alerted ? ">!" : ">", line_writer_room(&bar), false);
    else if (alerted)
        line_writer_text(&bar, TONE_BAD, " !");
    line_writer_skip(&line, MARGIN);
    for (size_t i = 0; i < table->column_count; i++) {
        const column *shown = &table->columns[i];
        source.width = (size_t)table->spans[i].width;
        if (source.width == 0)
            continue;
        if (silence_hidden && strcmp(shown->key, "rtt") == 0) {
            i = draw_silence(table, i, source, selected ? TONE_SELECTED : TONE_WARNING, &line);
        } else {
            tone style = selected ? TONE_SELECTED : cell_tone(table->view, shown, source.row);
            if (selected && shown == view_state_cursor_column(table))
                style = TONE_PAUSED;
            buffer_truncate(&text, 0);
            column_format(shown, &source, &text);
            line_writer_cell(&line, style, buffer_text(&text), (int)source.width,
                             shown->align_right);
        }
        line_writer_skip(&line, LAYOUT_GAP);
    }
    buffer_free(&text);
}

static void write_when_empty(const keymap *keys, const view *def, scroll_text *out)
{
    const char *action = def->when_empty_key;
    if (!action)
        scroll_text_printf(out, TONE_TEXT, "%s", def->when_empty);
    else if (*keymap_label(keys, action).text)
        scroll_text_printf(out, TONE_TEXT, "%s %s.", def->when_empty,
                           keymap_label(keys, action).text);
    else
        scroll_text_printf(out, TONE_TEXT, "%s %s to type \"%s\".", def->when_empty,
                           keymap_label(keys, "command").text, action);
}

static void draw_empty_message(dashboard *self, area within)
{
    const view_state *table = dashboard_view(self);
    const view *def = table->view;
    const session_mirror *session = dashboard_shown(self);
    scroll_text out = {.within = area_inset(within, MARGIN), .lines = 2};
    const char *withheld = def->why_withheld ? def->why_withheld(session) : NULL;
    pt_error warning;
    if (table->list.total > 0)
        scroll_text_printf(
            &out, TONE_TEXT, "No %s match the filter. %s changes it and %s clears it.", table->name,
            keymap_label(&self->keys, "filter").text, keymap_label(&self->keys, "back").text);
    else if (session->incarnation && withheld)
        scroll_text_printf(&out, TONE_TEXT, "You are a %s here: %s.", role_name(session->role),
                           withheld);
    else if (session->synced & TABLE_BIT(def->source))
        write_when_empty(&self->keys, def, &out);
    else if (session->incarnation)
        scroll_text_printf(&out, TONE_TEXT, "The %s have not arrived yet.", table->name);
    else
        scroll_text_printf(&out, TONE_TEXT,
                           "Waiting for the session. The dashboard keeps trying by itself.");
    if (!self->modal && view_state_filter_warning(table, session, &warning))
        scroll_text_printf(&out, TONE_WARNING, "%s", warning.text);
}

void grid_draw(dashboard *self, area within)
{
    view_state *table = dashboard_view(self);
    size_t height = (size_t)MAX(within.height - 1, 0);
    table->top = layout_scroll(table->top, table->cursor, table->list.count, height);
    size_t end = MIN(table->top + height, table->list.count);
    self->visible_lines = (int)height;
    for (size_t i = 0; i < table->column_count; i++)
        measure_column(table, i, dashboard_source(self, NULL), end);
    layout_columns(table->spans, table->column_count, within.width - MARGIN - 1);
    line_writer titles = line_writer_at(within, 0);
    line_writer_fill(titles, TONE_HEADING, " ");
    line_writer_skip(&titles, MARGIN);
    for (size_t i = 0; i < table->column_count; i++)
        if (table->spans[i].width > 0)
            draw_title(self, i, &titles);
    for (size_t i = table->top; i < end; i++) {
        draw_row(self, i, line_writer_at(within, (int)(i - table->top) + 1));
        dashboard_watch(self, table->view->rows, table->list.rows[i].id);
    }
    if (table->list.count == 0)
        draw_empty_message(self, within);
}
