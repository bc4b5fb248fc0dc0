/* What a view remembers: its columns, order and filter, the rows that result, and the selection. */
#ifndef TUI_STATE_VIEW_STATE_H
#define TUI_STATE_VIEW_STATE_H

#include "tui/state/view.h"
#include "tui/widgets/layout.h"

typedef struct view_state {
    const view *view;
    column *columns;
    span *spans; /* one for each column */
    size_t column_count;
    sort_order order;
    filter *filter;
    buffer filter_text;

    sorted_rows list; /* between pictures, only its ids can be trusted */
    sorted_rows next; /* what replaces it, while `sorting` */
    bool sorting;
    const session_mirror *from;
    uint64_t revision, incarnation, players; /* of the model that it was built from */
    bool outdated;                           /* whatever the revision says */
    bool refiltered;

    pt_id selected;      /* 0 until there is a row to select */
    bool selection_lost; /* the selected row is not listed, and `cursor` is where it was */
    size_t cursor, top;
} view_state;

/* Free it either way. */
bool view_state_init(view_state *self, const view *def, const profile *settings, pt_error *error);
void view_state_free(view_state *self);

/* Rebuilds the rows if they are out of date, and finds the selection among them. */
void view_state_refresh(view_state *self, cell_source source);
/* In place of that for a long list, so that a key is answered at once: keeps the order, and finds
 * again only the rows that a window of this height can show. False if that will not do. */
bool view_state_refresh_visible(view_state *self, const session_mirror *session, size_t height);
/* When a new order or filter would hold up the keys, this sets `sorting` in place of `outdated`.
 * view_state_sort_on() then does a little of the work, and returns true if that was the last of it.
 */
void view_state_begin_sort(view_state *self, const session_mirror *session);
bool view_state_continue_sort(view_state *self, cell_source source);
/* The selected row's id; 0 if no row is. */
pt_id view_state_selection(const view_state *self);
void view_state_select(view_state *self, size_t position);
void view_state_move(view_state *self, int rows);

/* After a mistake, the filter stays as it was. */
bool view_state_filter(view_state *self, const char *text, pt_error *error);
/* What keeps the filter from matching. False if nothing is known to. */
bool view_state_filter_warning(const view_state *self, const session_mirror *session,
                               pt_error *out);
/* False, with the reason, if a column or the order names a field that the session lacks. */
bool view_state_check_columns(const view_state *self, const session_mirror *session,
                              pt_error *error);
bool view_state_sorts_by(const view_state *self, size_t column_number);
/* Sorts by a column, or inverts the order if it already does. */
void view_state_sort(view_state *self, size_t column_number);
/* Sorts by the next column in sight, to the left (-1) or right (1). 0 inverts the order. */
void view_state_step_sort(view_state *self, int step);

#endif
