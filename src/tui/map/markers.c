#include "tui/map/markers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "os/env.h"
#include "tui/map/controls.h"

enum {
    CELLS_PER_GLYPH =
        12, /* a type that takes more of the cells than this allows is drawn as dots */
    CELLS_PER_LABEL = 40,
    WIDEST_LABEL = 16
};

/* Which of the records in one cell is drawn. */
typedef enum rank {
    RANK_NONE,
    RANK_DOT,
    RANK_GLYPH,
    RANK_PLAYER,
    RANK_ALERTED,
    RANK_SELECTED
} rank;

typedef struct map_cell {
    const map_point *top;
    uint64_t types; /* a bit for each type here; past 64, they share bits */
    uint32_t records;
    rank top_rank;
} map_cell;

typedef struct drawing {
    dashboard *dash;
    map_state *map;
    canvas *plot;
    projection onto;
    map_cell *cells;
    int cell_count, labels_left;
} drawing;

static const map_type *type_of(const drawing *self, const map_point *point)
{
    return &self->map->scene.types.items[point->type];
}

static tone tone_of(const drawing *self, const map_point *point)
{
    return series_tone(type_of(self, point)->number);
}

static map_cell *cell_at(const drawing *self, const double dots[2])
{
    return &self->cells[(int)dots[UP] / CANVAS_DOTS_DOWN * self->plot->within.width +
                        (int)dots[ACROSS] / CANVAS_DOTS_ACROSS];
}

/* Counts the cells that each type takes, and the points that are not in view. */
static void count_cells(const drawing *self, size_t taken[PT_MAX_TYPES])
{
    map_state *map = self->map;
    map->outside = map->off_plane = 0;
    for (size_t i = 0; i < map->scene.count; i++) {
        const map_point *point = &map->scene.points[i];
        uint64_t bit = UINT64_C(1) << point->type % 64;
        double dots[2];
        if (!project(&self->onto, point->at, dots)) {
            ++*(isnan(dots[ACROSS] + dots[UP]) ? &map->off_plane : &map->outside);
            continue;
        }
        map_cell *cell = cell_at(self, dots);
        taken[point->type] += !(cell->types & bit);
        cell->types |= bit;
    }
}

/* Without colour, the dots of two types would look alike, so only the most widespread gets them. */
static void choose_dots(drawing *self)
{
    map_state *map = self->map;
    size_t taken[PT_MAX_TYPES] = {0}, most = 0;
    count_cells(self, taken);
    for (size_t i = 0; i < map->scene.types.count; i++)
        most = taken[i] > taken[most] ? i : most;
    const char *no_color = os_getenv("NO_COLOR");
    bool can_tell_apart = !(no_color && *no_color) || !os_locale_is_utf8();
    for (size_t i = 0; i < map->scene.types.count; i++) {
        size_t limit = (size_t)self->cell_count / CELLS_PER_GLYPH;
        if (map->as_dots[i]) /* so that a count near the limit does not make it flicker */
            limit -= limit / 4;
        map->as_dots[i] = taken[i] > MAX(limit, 8) && (can_tell_apart || i == most);
    }
}

bool markers_have_dots(const map_state *map)
{
    return memchr(map->as_dots, true, map->scene.types.count) != NULL;
}

static void draw_trail(const drawing *self, const map_point *point)
{
    const trail *path = id_map_find(&self->map->trails.trails, point->id);
    double from[2] = {NAN, NAN}, to[2];
    if (!path || (self->map->as_dots[point->type] && point != self->map->selection))
        return;
    for (size_t i = 0; i < path->count; i++) {
        project(&self->onto, path->steps[i].at, to);
        if (i > 0 && !trail_jumps_to(path, i)) /* a line rounds to dots, and a glyph rounds down */
            canvas_line(self->plot, from[ACROSS] - 0.5, from[UP] - 0.5, to[ACROSS] - 0.5,
                        to[UP] - 0.5, tone_of(self, point));
        memcpy(from, to, sizeof from);
    }
}

static void draw_trails(const drawing *self)
{
    const map_scene *scene = &self->map->scene;
    const map_trails *trails = &self->map->trails;
    size_t count =
        trails->scope != TRAILS_OF_SELECTED && id_map_count(&trails->trails) ? scene->count : 0;
    self->plot->mark = '.';
    for (size_t i = 0; trails->scope == TRAILS_OF_ALL && i < count; i++)
        if (!type_of(self, &scene->points[i])->is_player)
            draw_trail(self, &scene->points[i]);
    for (size_t i = 0; i < count; i++)
        if (type_of(self, &scene->points[i])->is_player)
            draw_trail(self, &scene->points[i]);
    if (self->map->selection)
        draw_trail(self, self->map->selection);
}

static rank rank_of(const drawing *self, const map_point *point)
{
    if (point == self->map->selection)
        return RANK_SELECTED;
    if (point->alerted)
        return RANK_ALERTED;
    if (self->map->as_dots[point->type])
        return RANK_DOT;
    return type_of(self, point)->is_player ? RANK_PLAYER : RANK_GLYPH;
}

static void place(const drawing *self, const map_point *point)
{
    double dots[2];
    if (!project(&self->onto, point->at, dots))
        return;
    map_cell *cell = cell_at(self, dots);
    rank own = rank_of(self, point);
    const size_t *counts = self->map->scene.observed;
    cell->records++;
    if (own > cell->top_rank || /* among dots, the rarer type gives a cell its colour */
        (cell->top_rank == RANK_DOT && counts[point->type] < counts[cell->top->type])) {
        cell->top = point;
        cell->top_rank = own;
    }
    if (own == RANK_DOT) {
        self->plot->mark = type_of(self, cell->top)->letter[0];
        canvas_dot(self->plot, (int)dots[ACROSS], (int)dots[UP], tone_of(self, cell->top));
    }
}

static void make_clickable(const drawing *self, int x, int y, int width, const map_point *point)
{
    line_writer line = line_writer_at(self->plot->within, y);
    line.x += x;
    dashboard_add_clickable(self->dash, &line, line.x + width, map_click_record, point->row);
}

/* Several records in one cell show as their number, unless one of them is to be named. */
static void draw_glyph(const drawing *self, int x, int y, const map_cell *cell)
{
    const map_type *type = type_of(self, cell->top);
    bool has_dots = markers_have_dots(self->map); /* they would turn every glyph into a number */
    char count[] = {(char)(cell->records > 9 ? '#' : '0' + cell->records), '\0'};
    bool counted = cell->top_rank == RANK_GLYPH && cell->records > 1 && !has_dots;
    if (cell->top_rank == RANK_ALERTED)
        canvas_text(self->plot, x, y, TONE_BAD, "!");
    else if (cell->top_rank > RANK_DOT)
        canvas_text(self->plot, x, y,
                    cell->top_rank == RANK_SELECTED ? TONE_SELECTED : tone_of(self, cell->top),
                    counted ? count : glyph(type->shape, type->letter));
    make_clickable(self, x, y, 1, cell->top);
    if (cell->top_rank != RANK_SELECTED)
        dashboard_watch(self->dash, ROWS_RECORDS, cell->top->id);
}

/* The owner's name for a player, and otherwise the record's own; NULL if it has none. */
static const char *name_of(const drawing *self, const map_point *point)
{
    const map_type *type = type_of(self, point);
    const session_mirror *session = dashboard_shown(self->dash);
    const mirror_record *record = scene_record(&self->map->scene, session, point);
    if (!record)
        return NULL;
    const mirror_peer *owner = type->is_player ? mirror_find_peer(session, record->owner) : NULL;
    if (owner && owner->name && *owner->name)
        return owner->name;
    const pt_value *name = type->name_field < 0 ? NULL : &record->cells[type->name_field].value;
    return name && name->kind == PT_TEXT && *name->as.text ? name->as.text : NULL;
}

/* Finds room beside, above or below a glyph, with a free cell at each end. False if there is none.
 */
static bool find_room(const canvas *plot, int *x, int *y, int width)
{
    const int places[][2] = {{2, 0},  {-1 - width, 0}, {-width / 2, -1}, {-width / 2, 1},
                             {1, -1}, {1, 1},          {-width, -1},     {-width, 1}};
    for (size_t i = 0; i < COUNT(places); i++) {
        int left = *x + places[i][0], top = *y + places[i][1];
        int start = MAX(left - 1, 0), end = MIN(left + width + 1, plot->within.width);
        if (canvas_has_room(plot, left, top, width) &&
            canvas_has_room(plot, start, top, end - start)) {
            *x = left;
            *y = top;
            return true;
        }
    }
    return false;
}

/* The selected record's label is in brackets, and is drawn even where it hides a glyph. */
static void draw_label(drawing *self, int x, int y, const map_cell *cell)
{
    const map_point *point = cell->top;
    bool selected = cell->top_rank == RANK_SELECTED;
    const char *name = name_of(self, point);
    buffer text = {0};
    if (!name && !selected)
        return;
    buffer_puts(&text, selected ? "[" : "");
    if (name)
        text_append_cut(&text, name, WIDEST_LABEL);
    else
        buffer_printf(&text, "%s %" PRIu64, type_of(self, point)->type->name, point->id);
    buffer_puts(&text, selected ? "]" : "");
    if (cell->records > 1 && cell->top_rank != RANK_GLYPH)
        buffer_printf(&text, " +%" PRIu32, cell->records - 1);
    int width = text_columns(buffer_text(&text));
    int glyph_x = x, glyph_y = y;
    bool has_room = find_room(self->plot, &x, &y, width);
    if (has_room && y == glyph_y) /* no trail between the two */
        canvas_text(self->plot, x > glyph_x ? x - 1 : x + width, y, TONE_TEXT, " ");
    if (!has_room && selected)
        x = x + 1 + width <= self->plot->within.width ? x + 1 : x - width;
    if (has_room || selected) {
        tone usual = type_of(self, point)->is_player ? TONE_TITLE : tone_of(self, point);
        canvas_text(self->plot, x, y, selected ? TONE_SELECTED : usual, buffer_text(&text));
        make_clickable(self, x, y, width, point);
        self->labels_left--;
    }
    buffer_free(&text);
}

void markers_draw(dashboard *dash, map_state *map, canvas *plot)
{
    int width = plot->within.width, count = width * plot->within.height;
    drawing self = {.dash = dash,
                    .map = map,
                    .plot = plot,
                    .onto = viewport_projection(&map->port),
                    .cells = xcalloc((size_t)count + 1, sizeof(map_cell)),
                    .cell_count = count,
                    .labels_left = count / CELLS_PER_LABEL + 1};
    int *taken = xcalloc((size_t)count + 1, sizeof *taken), taken_count = 0;
    choose_dots(&self);
    draw_trails(&self);
    for (size_t i = 0; i < map->scene.count; i++)
        place(&self, &map->scene.points[i]);
    if (map->selection)
        dashboard_watch(dash, ROWS_RECORDS, map->selected);
    for (int i = 0; i < count; i++) {
        if (self.cells[i].top)
            draw_glyph(&self, i % width, i / width, &self.cells[i]);
        if (self.cells[i].top_rank > RANK_DOT)
            taken[taken_count++] = i;
    }
    for (rank wanted = RANK_SELECTED; wanted > RANK_DOT; wanted--)
        for (int i = 0; i < taken_count && self.labels_left > 0; i++)
            if (self.cells[taken[i]].top_rank == wanted)
                draw_label(&self, taken[i] % width, taken[i] / width, &self.cells[taken[i]]);
    for (int i = 0; i < taken_count; i++) /* a click that just misses; the first match wins */
        make_clickable(&self, taken[i] % width - 1, taken[i] / width, 3, self.cells[taken[i]].top);
    free(taken);
    free(self.cells);
}
