/* Draws the cells of the Records table. It marks values that change, and lines up the FIELDS
 * column, in which each field has a place that keeps its width. */
#ifndef TUI_VIEWS_RECORD_CELLS_H
#define TUI_VIEWS_RECORD_CELLS_H

#include "tui/state/cell_changes.h"
#include "tui/views/grid.h"

typedef struct field_place field_place;

/* Zero it at first. */
typedef struct record_cells {
    dashboard *dash; /* these two are set for each frame */
    int width;
    cell_changes changes;
    field_place *places;
    size_t place_count;
    /* A part is a field, or one component of a vector. */
    size_t part;  /* of the selected record, under the cursor while that is in FIELDS */
    size_t first; /* how many fields have scrolled out of that column */
} record_cells;

typedef struct record_part {
    int field; /* -1 for none */
    int axis;  /* -1 unless it is a component */
} record_part;

size_t record_part_count(const record_type *type);
/* A number past the last part gives the last. */
record_part record_part_at(const record_type *type, size_t number);

void record_cells_draw_grid(record_cells *self, dashboard *dash, area within);
void record_cells_free(record_cells *self);

#endif
