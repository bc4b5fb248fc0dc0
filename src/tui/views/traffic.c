/* The Traffic view: where the session's bytes go, by record type, field, peer or packet kind. */
#include <string.h>

#include "base/parse.h"
#include "console/export/json.h"
#include "console/table/traffic_columns.h"
#include "os/safe_text.h"
#include "tui/plots/traffic_plot.h"
#include "tui/state/navigate.h"
#include "tui/views/grid.h"

/* dashboard_source() reads it as a traffic_scope. */
typedef struct traffic_state {
    traffic_scope scope;
    bool has_opened; /* a type has been opened, by the user or at first */
    size_t
        most_rows; /* that this table has had, so that the plot does not jump as rows come and go */
} traffic_state;

static traffic_state *state_of(const dashboard *self)
{
    return dashboard_view_of(self, ROWS_TRAFFIC)->own;
}

static void free_own(void *own)
{
    words_free(&((traffic_state *)own)->scope.open_types);
}

static void on_open(dashboard *self)
{
    state_of(self)->scope.as_tree = true;
}

static void show_group(dashboard *self, size_t group)
{
    view_state *table = dashboard_view(self);
    state_of(self)->scope.group = (traffic_group)group;
    state_of(self)->most_rows = 0;
    table->outdated = true;
    table->selected = table->cursor = 0;
    memset(table->spans, 0, table->column_count * sizeof *table->spans);
}

static void step_table(dashboard *self, int step)
{
    show_group(self,
               (state_of(self)->scope.group + (step > 0 ? 1U : (unsigned)TRAFFIC_GROUPS - 1)) %
                   TRAFFIC_GROUPS);
}

static bool is_type(const mirror_traffic *row)
{
    return row && row->group == BY_TYPE && !traffic_is_rest(row);
}

static void toggle(dashboard *self, const mirror_traffic *type)
{
    traffic_toggle(&state_of(self)->scope, type);
    state_of(self)->has_opened = true;
    state_of(self)->most_rows = 0;
    dashboard_view(self)->outdated = true;
}

static void on_enter(dashboard *self, pt_id id)
{
    const mirror_traffic *row = dashboard_row(self, id);
    if (!is_type(row))
        return;
    navigate_show(self, SHOWING_TABLE);
    toggle(self, row);
}

/* The first type starts open, which shows that types can be. */
static void open_first_type(dashboard *self)
{
    view_state *table = dashboard_view(self);
    if (state_of(self)->has_opened || table->list.count == 0)
        return;
    const mirror_traffic *first = dashboard_row(self, table->list.rows[0].id);
    if (!is_type(first))
        return;
    on_open(self);
    toggle(self, first);
    view_state_select(table, 0);
    view_state_refresh(table, dashboard_source(self, NULL));
}

/* Among many peers, every share is small. The steps are coarse, so that the bars seldom jump. */
static double fit_bars(const session_mirror *session, traffic_group group)
{
    static const double steps[] = {0.1, 0.5, 2, 10, 50};
    double largest = 0;
    if (group != BY_PEER)
        return 100;
    for (const mirror_traffic *row = NULL; (row = traffic_next(session, group, row));)
        largest = MAX(largest, traffic_share_pct(session, row));
    for (size_t i = 0; i < COUNT(steps); i++)
        if (largest > 0 && largest <= steps[i])
            return steps[i];
    return 100;
}

static fixed_text text_rate(double bytes)
{
    return text_printf("%6s%s", text_number(format_bytes, bytes).text, bytes < 0 ? "  " : "/s");
}

static void draw_strip(dashboard *self, line_writer line)
{
    char name[PT_MAX_NAME + 1];
    line_writer_text(&line, TONE_LABEL, "by ");
    for (size_t group = 0; list_item(TRAFFIC_GROUP_NAMES, (int64_t)group, name, sizeof name);
         group++) {
        bool shown = group == state_of(self)->scope.group;
        line_writer start = line;
        line_writer_printf(&line, shown ? TONE_TAB : TONE_TEXT, shown ? "[%s]" : " %s ", name);
        dashboard_add_clickable(self, &start, line.x, show_group, group);
    }
    const mirror_status *status = &dashboard_shown(self)->status;
    double full_bar_pct = state_of(self)->scope.full_bar_pct;
    fixed_text note =
        full_bar_pct < 100 ? text_printf("full bar %g%%", full_bar_pct) : text_printf("last 2 s");
    line_writer_skip(&line, 1);
    line_writer_labelled(&line, "total out", TONE_TEXT, text_rate(status->out_bytes_per_s).text, 2);
    line_writer_labelled(&line, "in", TONE_TEXT, text_rate(status->in_bytes_per_s).text, 0);
    line_writer_at_end(&line, TONE_LABEL, "%s", note.text);
}

static void draw_plot_if_room(dashboard *self, area *within)
{
    traffic_state *own = state_of(self);
    const mirror_traffic *row = dashboard_selected_row(self);
    own->most_rows = MAX(own->most_rows, dashboard_view(self)->list.total);
    int spare = within->height - (int)own->most_rows - 2;
    if (row && spare >= TRAFFIC_PLOT_LEAST_LINES)
        traffic_plot_draw(dashboard_shown(self), row,
                          area_inset(area_take_bottom(within, spare), 1));
}

static void draw(dashboard *self, area within)
{
    buffer caveat = {0};
    traffic_scope *scope = &state_of(self)->scope;
    scope->full_bar_pct = fit_bars(dashboard_shown(self), scope->group);
    open_first_type(self);
    draw_strip(self, line_writer_at(area_inset(area_take_top(&within, 1), 1), 0));
    traffic_append_caveat(&caveat, dashboard_shown(self), scope->group);
    if (caveat.size)
        scroll_text_block(area_take_bottom(&within, scroll_text_height(caveat.data, within.width)),
                          TONE_WARNING, caveat.data);
    buffer_free(&caveat);
    draw_plot_if_room(self, &within);
    grid_draw(self, within);
}

static tone tone_of(const column *shown, const void *of)
{
    const mirror_traffic *row = of;
    if (traffic_is_rest(row))
        return TONE_LABEL;
    if (traffic_both_ways(row->counted) <= 0 && row->counted.updates <= 0)
        return TONE_FAINT;
    if (list_find("share,history", shown->key) >= 0)
        return TONE_GRAPH;
    if (row->group == TYPE_OVERHEAD)
        return TONE_LABEL;
    return !row->parent && strcmp(shown->key, "name") == 0 ? TONE_TITLE : TONE_TEXT;
}

static pt_id peer_of(const void *row)
{
    return traffic_peer(row);
}

static fixed_text cell_text(const column *of, const cell_source *at)
{
    buffer text = {0};
    column_format(of, at, &text);
    fixed_text padded = text_from(&text);
    return text_printf("%s",
                       padded.text + (strcmp(of->key, "share") ? 0 : strspn(padded.text, " ")));
}

static void write_detail(dashboard *self, const void *of, scroll_text *out)
{
    static const char *const unattributed[] = {
        [BY_TYPE] = "The transport's headers, acknowledgements and resends, and every message "
                    "that carries no record. Group by kind to see those messages.",
        [BY_FIELD] = "The transport's headers, acknowledgements and resends, what identifies each "
                     "record, and every message that carries none.",
        [BY_PEER] = "Traffic of peers whose figures have not reached this console yet.",
        [BY_KIND] = "The transport's headers, acknowledgements and resends, peertop's probes, and "
                    "any message that the session does not count.",
        [TYPE_OVERHEAD] = "What this type's messages hold besides its fields, such as each "
                          "record's id and version."};
    static const struct {
        const char *key, *label;
    } entries[] = {{"out", "out/s"},         {"in", "in/s"},        {"share", "share"},
                   {"updates", "updates/s"}, {"size", "an update"}, {"peak", "peak/s"},
                   {"history", "last 60 s"}};
    const mirror_traffic *row = of;
    cell_source at = dashboard_source(self, row);
    buffer text = {0};
    traffic_append_name(&text, at.session, row);
    scroll_text_heading(out, "%s", text_from(&text).text);
    for (size_t i = 0; i < COUNT(entries); i++) {
        at.width = i + 1 == COUNT(entries) ? MIRROR_HISTORY_SECONDS : 0;
        buffer_puts(&text, cell_text(column_find_builtin(ROWS_TRAFFIC, entries[i].key), &at).text);
        scroll_text_take_entry(out, entries[i].label, at.width ? TONE_GRAPH : TONE_TEXT, &text);
    }
    if (traffic_is_rest(row) || row->group == TYPE_OVERHEAD)
        scroll_text_printf(out, TONE_TEXT, "%s", unattributed[row->group]);
}

/* As `peertop traffic` prints them. `part_of` marks the rows that a sum must leave out. */
static json_t *export_rows(dashboard *self)
{
    view_state *table = dashboard_view(self);
    cell_source at = dashboard_source(self, NULL);
    json_t *rows = json_array();
    view_state_refresh(table, at);
    for (size_t i = 0; i < table->list.count; i++) {
        const mirror_traffic *row = at.row = table->list.rows[i].row;
        const mirror_traffic *type =
            state_of(self)->scope.group == BY_TYPE ? traffic_find(at.session, row->parent) : NULL;
        json_t *object = json_of_row(ROWS_TRAFFIC, &at);
        json_object_set_new(object, "part_of", json_pack("s?", type ? type->name : NULL));
        json_array_append_new(rows, object);
    }
    return rows;
}

/* Without the tree's marks and the share's padding. */
static bool copy_row(dashboard *self, buffer *out)
{
    const view_state *table = dashboard_view(self);
    cell_source at = dashboard_source(self, dashboard_selected_row(self));
    if (!at.row || table->column_cursor_shown)
        return false;
    at.traffic = NULL;
    for (size_t i = 0; i < table->column_count; i++) {
        if (column_is_graph(&table->columns[i]))
            continue;
        buffer_separate(out, "\t");
        text_append_safe(out, cell_text(&table->columns[i], &at).text, false);
    }
    return true;
}

const view traffic_view = {
    .title = "Traffic",
    .rows = ROWS_TRAFFIC,
    .source = TABLE_TRAFFIC,
    .selection = SELECT_NOBODY,
    .when_empty = "The session has no traffic.",
    .fixed_columns = {.columns = TRAFFIC_COLUMNS, .sort = TRAFFIC_SORT},
    .filter_example = "share>5%",
    .draw = draw,
    .tone_of = tone_of,
    .peer_of = peer_of,
    .write_detail = write_detail,
    .on_open = on_open,
    .on_enter = on_enter,
    .export_rows = export_rows,
    .copy_row = copy_row,
    .step_table = step_table,
    .hints =
        (const view_hint[]){{.actions = "previous_table, next_table", .label = "Group by"}, {0}},
    .own_size = sizeof(traffic_state),
    .free_own = free_own,
};
