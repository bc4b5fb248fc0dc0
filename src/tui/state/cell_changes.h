/* Remembers what the visible cells showed, to tell a value that has just changed from one that
 * changes all the time. */
#ifndef TUI_STATE_CELL_CHANGES_H
#define TUI_STATE_CELL_CHANGES_H

#include "mirror/mirror.h"

typedef enum cell_change {
    CELL_STILL,
    CELL_MOVING, /* it keeps changing */
    CELL_FLASHING
} cell_change;

typedef struct seen_cell seen_cell;

/* Zeroed, it has seen nothing. */
typedef struct cell_changes {
    seen_cell *cells;
} cell_changes;

/* Notes the text shown for a field, or for its component `axis`, at the session's time `now_ms`. */
cell_change cell_changes_note(cell_changes *self, const mirror_record *record, size_t field,
                              int axis, const char *text, int64_t now_ms);
void cell_changes_free(cell_changes *self);

#endif
