/* What a view remembers: its columns, order and filter, the rows that result, and the selection. */
#ifndef TUI_STATE_VIEW_STATE_H
#define TUI_STATE_VIEW_STATE_H

#include "tui/state/view.h"
#include "tui/widgets/layout.h"

typedef struct sheet {
    const view *kind;
    column *columns;
    span *spans; /* one for each column */
    size_t column_count;
    sort_order order;
    filter *only;
    buffer filter_text;

    listing list; /* between pictures, only its ids can be trusted */
    listing next; /* what replaces it, while `sorting` */
    bool sorting;
    const model *from;
    uint64_t revision, incarnation, players; /* of the model that it was built from */
    bool outdated;                           /* whatever the revision says */
    bool refiltered;

    pt_id selected; /* 0 until there is a row to select */
    bool adrift;    /* the selected row is not listed, and `cursor` is where it was */
    size_t cursor, top;
} sheet;

/* Free it either way. */
bool sheet_init(sheet *self, const view *kind, const profile *settings, pt_error *error);
void sheet_free(sheet *self);

/* Rebuilds the rows if they are out of date, and finds the selection among them. */
void sheet_refresh(sheet *self, cell_source source);
/* In place of that for a long list, so that a key is answered at once: keeps the order, and finds
 * again only the rows that a window of this height can show. False if that will not do. */
bool sheet_revisit(sheet *self, const model *session, size_t height);
/* When a new order or filter would hold up the keys, this sets `sorting` in place of `outdated`.
 * sheet_sort_on() then does a little of the work, and returns true if that was the last of it. */
void sheet_defer(sheet *self, const model *session);
bool sheet_sort_on(sheet *self, cell_source source);
/* The selected row's id; 0 if no row is. */
pt_id sheet_selection(const sheet *self);
void sheet_select(sheet *self, size_t position);
void sheet_move(sheet *self, int rows);

/* After a mistake, the filter stays as it was. */
bool sheet_filter(sheet *self, const char *text, pt_error *error);
/* What keeps the filter from matching. False if nothing is known to. */
bool sheet_filter_finding(const sheet *self, const model *session, pt_error *out);
/* False, with the reason, if a column or the order names a field that the session lacks. */
bool sheet_check_columns(const sheet *self, const model *session, pt_error *error);
bool sheet_sorts_by(const sheet *self, size_t column_number);
/* Sorts by a column, or inverts the order if it already does. */
void sheet_sort(sheet *self, size_t column_number);
/* Sorts by the next column in sight, to the left (-1) or right (1). 0 inverts the order. */
void sheet_step_sort(sheet *self, int step);

#endif
