#include "console/filter/traffic_rows.h"

#include <stdlib.h>

#include "app/xalloc.h"
#include "console/table/traffic_columns.h"

static bool passes(cell_source source, const filter *only, const mirror_traffic *row)
{
    source.row = row;
    return filter_matches(only, &source);
}

size_t traffic_rows_select(cell_source source, const filter *only, pt_id **ids, size_t *count)
{
    const session_mirror *session = source.session;
    const traffic_scope *scope = source.traffic ? source.traffic : &(traffic_scope){0};
    size_t total = 0;
    if (!session->incarnation)
        return 0;
    for (const mirror_traffic *row = NULL; (row = traffic_next(session, scope->group, row));) {
        bool wanted = passes(source, only, row);
        bool has_fields = scope->as_tree && row->group == BY_TYPE && !traffic_is_rest(row);
        bool open = has_fields && traffic_is_open(scope, row);
        size_t before = *count;
        const mirror_traffic *field =
            has_fields && (open || !wanted) ? id_map_first(&session->traffic.rows) : NULL;
        for (; field; field = id_map_next(field)) {
            if (field->parent != row->entry.id)
                continue;
            bool listed = passes(source, only, field);
            if (listed)
                *PUSH(*ids, *count) = field->entry.id;
            total += open || listed;
        }
        if (wanted || *count > before)
            *PUSH(*ids, *count) = row->entry.id;
        total++;
    }
    return total;
}

void traffic_rows_arrange(sorted_rows *self)
{
    sorted_row *sorted = xmalloc((self->count + 1) * sizeof *sorted);
    const sorted_row *end = sorted + self->count, *rest = NULL;
    bool has_types = false;
    for (size_t i = 0; i < self->count; i++) {
        sorted[i] = self->rows[i];
        has_types |= ((const mirror_traffic *)sorted[i].row)->group == BY_TYPE;
    }
    self->count = 0;
    for (const sorted_row *one = sorted; one < end; one++) {
        const mirror_traffic *row = one->row;
        if (traffic_is_rest(row))
            rest = one;
        else if (!has_types || row->group == BY_TYPE)
            self->rows[self->count++] = *one;
        for (const sorted_row *field = sorted; row->group == BY_TYPE && field < end; field++)
            if (!traffic_is_rest(row) && ((const mirror_traffic *)field->row)->parent == one->id)
                self->rows[self->count++] = *field;
    }
    if (rest)
        self->rows[self->count++] = *rest;
    free(sorted);
}
