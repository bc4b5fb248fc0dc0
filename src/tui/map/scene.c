#include "tui/map/scene.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"

/* An outlier is this many times further from the middle than the median record, and at least
 * NEAREST_OUTLIER units away. */
enum { OUTLIER_FACTOR = 100, NEAREST_OUTLIER = 10000, SAMPLES = 255 };
enum { KEPT_FROM_ROWS = 2000 };

static bool is_observed(const mirror_record *record, pt_id peer)
{
    for (size_t i = 0; i < record->observer_count; i++)
        if (record->observers[i] == peer)
            return true;
    return record->seen_by_all;
}

/* Returns true if the stamp has changed. */
static bool stamp(map_scene *self, const view_state *table, const scene_source *from)
{
    buffer now = {0};
    buffer_printf(&now, "%" PRIu64 " %" PRId64 " %" PRIu64 " %d %" PRIu64 " %zu %d %d %s %s",
                  from->session->incarnation, from->moment_ms, from->peer, from->with_outliers,
                  table->revision, table->list.count, table->sorting, table->order.descending,
                  table->order.by.key, buffer_text(&table->filter_text));
    for (const map_type *each = self->types.items; each < self->types.items + self->types.count;
         each++)
        buffer_printf(&now, " %zu.%zu", each->number, each->fields[0]);
    bool changed = strcmp(buffer_text(&now), buffer_text(&self->stamp)) != 0;
    buffer_free(&self->stamp);
    self->stamp = now;
    return changed;
}

void scene_collect(map_scene *self, const view_state *table, const scene_source *from)
{
    const session_mirror *session = from->session;
    const sorted_rows *list = &table->list;
    bool fresh = !table->sorting && !table->outdated && table->built_from == session &&
                 table->revision == session->revision;
    if (!stamp(self, table, from) && list->count >= KEPT_FROM_ROWS)
        return;
    if (self->capacity < list->count) {
        self->capacity = 2 * list->count;
        free(self->points);
        self->points = xmalloc(self->capacity * sizeof *self->points);
    }
    self->count = 0;
    memset(self->listed, 0, sizeof self->listed);
    memset(self->observed, 0, sizeof self->observed);
    for (size_t row = 0; self->types.count && row < list->count; row++) {
        const mirror_record *record =
            fresh ? list->rows[row].row : mirror_find_record(session, list->rows[row].id);
        const map_type *type = record ? map_types_get(&self->types, record->type) : NULL;
        if (!type)
            continue;
        size_t number = (size_t)(type - self->types.items);
        self->listed[number]++;
        if (from->peer && !is_observed(record, from->peer))
            continue;
        self->observed[number]++;
        map_point *point = &self->points[self->count++];
        *point = (map_point){.id = record->entry.id,
                             .row = (uint32_t)row,
                             .type = (uint16_t)number,
                             .alerted = record->alerted};
        map_type_position(type, record, point->at);
    }
    self->bounds = scene_bounds(self, from->with_outliers);
}

void scene_free(map_scene *self)
{
    free(self->points);
    buffer_free(&self->stamp);
}

const mirror_record *scene_record(const map_scene *self, const session_mirror *session,
                                  const map_point *point)
{
    const mirror_record *record = mirror_find_record(session, point->id);
    return record && record->type == self->types.items[point->type].type ? record : NULL;
}

bool point_is_on(const map_point *point, map_plane plane)
{
    return !isnan(point->at[plane_axis(plane, ACROSS)]) && !isnan(point->at[plane_axis(plane, UP)]);
}

static int by_row(const void *row, const void *point)
{
    size_t wanted = *(const size_t *)row, found = ((const map_point *)point)->row;
    return (wanted > found) - (wanted < found);
}

const map_point *scene_find(const map_scene *self, size_t row, map_plane plane)
{
    const map_point *found =
        self->count ? bsearch(&row, self->points, self->count, sizeof *self->points, by_row) : NULL;
    return found && point_is_on(found, plane) ? found : NULL;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return count ? values[(count - 1) / 2] : 0;
}

/* Narrows one axis of `fence` to where points are not outliers, judging by a sample of them. */
static void find_fence(const map_scene *self, size_t axis, map_bounds *fence)
{
    double values[SAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < self->count; i += self->count / SAMPLES + 1)
        if (!isnan(self->points[i].at[axis]))
            values[count++] = self->points[i].at[axis];
    if (count < 3)
        return;
    double middle = median(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - middle);
    double reach = fmax(OUTLIER_FACTOR * median(values, count), NEAREST_OUTLIER);
    fence->low[axis] = middle - reach;
    fence->high[axis] = middle + reach;
}

static map_bounds bounds_within(const map_scene *self, const map_bounds *fence)
{
    map_bounds bounds = bounds_empty();
    for (const map_point *point = self->points; point < self->points + self->count; point++) {
        bool is_outlier = false;
        for (size_t axis = 0; axis < AXES; axis++)
            is_outlier |= point->at[axis] < fence->low[axis] || point->at[axis] > fence->high[axis];
        if (!is_outlier)
            bounds_add(&bounds, point->at);
    }
    return bounds;
}

map_bounds scene_bounds(const map_scene *self, bool with_outliers)
{
    map_bounds fence = {.low = {-INFINITY, -INFINITY, -INFINITY},
                        .high = {INFINITY, INFINITY, INFINITY}};
    if (self->count == 0)
        return bounds_empty();
    map_bounds all = bounds_within(self, &fence);
    bool narrowed = false;
    for (size_t axis = 0; axis < AXES && !with_outliers; axis++) {
        if (all.high[axis] - all.low[axis] > NEAREST_OUTLIER) {
            find_fence(self, axis, &fence);
            narrowed = true;
        }
    }
    map_bounds near = narrowed ? bounds_within(self, &fence) : all;
    return near.low[AXIS_X] <= near.high[AXIS_X] ? near : all;
}
