/* A view's layouts: the columns and sort order of its main table and, in Records, of the table of
 * each type. Those of the table on screen are in the view_state itself. */
#ifndef TUI_STATE_VIEW_LAYOUT_H
#define TUI_STATE_VIEW_LAYOUT_H

#include "tui/state/view_state.h"

/* A layout as a profile has it. */
typedef struct layout_text {
    buffer section; /* "peers", "records" or "records Enemy"; empty if a profile has none for it */
    buffer columns, sort;
    bool changed; /* since the profile was loaded */
} layout_text;

/* Replaces every layout with the profile's, and shows the main table. It keeps no pointer to the
 * profile. */
bool view_layout_load(view_state *self, const profile *settings, pt_error *error);
void view_layout_free(view_state *self);
/* Replaces the columns and the sort order of the table on screen; NULL keeps one as it is. A
 * failure changes nothing. */
bool view_layout_set(view_state *self, const char *columns, const char *sort, pt_error *error);
/* Fails if a column or a sort order names a field that the session does not have. */
bool view_layout_check(const view_state *self, const session_mirror *session, pt_error *error);

/* Shows the table of a record type, or with NULL the main table. */
void view_layout_show(view_state *self, const record_type *type);
/* The name of the type whose table is on screen, or "". */
const char *view_layout_type(const view_state *self);
/* Whether the type's table may be shown unasked: it may not replace columns that the user chose. */
bool view_layout_suits(const view_state *self, const record_type *type);

size_t view_layout_count(const view_state *self);
layout_text view_layout_describe(const view_state *self, size_t number);
void layout_text_free(layout_text *text);
/* Appends the names of the columns that the table on screen can have, separated by commas. */
void view_layout_offer(const view_state *self, buffer *out);

#endif
