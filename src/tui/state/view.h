/* A view is one tab of the dashboard: a table of rows, and what it can say about each. To add one,
 * list it in view.c and give it a row of the same name in the key table. */
#ifndef TUI_STATE_VIEW_H
#define TUI_STATE_VIEW_H

#include "console/client/target.h"
#include "console/filter/sorted_rows.h"
#include "console/profile/profile.h"
#include "tui/controls.h"
#include "tui/widgets/scroll_text.h"

enum { WIDEST_LABEL = 24 }; /* in a detail; a longer one has its value on the next line */

/* What becomes of the selection as rows come and go. It stays on its row while that is listed. */
typedef enum selection_rule {
    SELECT_NEIGHBOUR, /* it passes to the row that takes the place */
    SELECT_NOBODY,    /* nothing is selected until the user moves, for keys act on these rows */
    SELECT_NEWEST     /* as the first, but on the top row it stays at the top */
} selection_rule;

typedef struct view {
    const char *name;  /* as in the key table, and as its rows are called in a sentence */
    const char *title; /* on its tab */
    row_kind rows;
    admin_table source;
    selection_rule selection;
    profile_table fixed;
    const char *filter_example;
    const char *when_empty;
    const char *next_step; /* a control and command, whose key ends that sentence; or NULL */
    bool only_when_used;   /* it has no tab until its feed has had a row */

    /* Why this admin is not sent the rows, or NULL. The function may be NULL too. */
    const char *(*withheld)(const session_mirror *session);
    /* Its columns and order come from the profile through this, or else are `fixed`. */
    profile_table (*arrangement)(const profile *settings);
    /* The row with this id, or NULL. */
    const void *(*find)(const session_mirror *session, pt_id id);
    /* The peer that commands mean while this row is selected, or 0. The function may be NULL. */
    pt_id (*peer_of)(const void *row);
    tone (*tone_of)(const column *shown, const void *row);
    /* Draws the table, through grid_draw(), and whatever goes with it. */
    void (*draw)(dashboard *self, area within);
    /* Enter opens what the first writes, and calls the second. Either may be NULL. */
    void (*describe)(dashboard *self, const void *row, scroll_text *out);
    void (*enter)(dashboard *self, pt_id id);
} view;

extern const view peers_view, records_view, events_view, joins_view, bans_view, sessions_view,
    packets_view;
extern const view *const views[];
extern const size_t view_count;

/* Whether a view is among the tabs, and so on the way from one view to the next. */
bool view_has_tab(const dashboard *self, size_t number);

/* For events and packets alike: whom one is about, and the entries that open its detail. */
pt_id events_peer_of(const void *row);
void events_describe_origin(const dashboard *self, const mirror_event *event, scroll_text *out);
/* For events and joins alike. */
const void *events_find(const session_mirror *session, pt_id id);
void events_describe(dashboard *self, const void *row, scroll_text *out);
/* The newest events, one to a line. */
void events_draw_latest(const dashboard *self, area within);
/* A record's fields along a line, as many as fit. */
void records_draw_fields(const dashboard *self, const mirror_record *record, line_writer *line);
/* format_field(), unless it is an address that is to be hidden. */
void records_format_field(buffer *out, const dashboard *self, const mirror_record *record,
                          size_t field, bool exact);
/* Whether a fact, detail or field of this name is to be hidden. */
bool view_hides(const dashboard *self, const char *name);
/* Appends text about a link, without its session's address if addresses are hidden. */
void view_conceal(buffer *out, const dashboard *self, const target *where, const char *text);
/* Appends "Mika (id 7)". */
void view_name_peer(buffer *out, const session_mirror *session, pt_id peer);
/* Appends a fact's or a detail's value, unless it is an address that is to be hidden. */
void view_format_pair(buffer *out, const dashboard *self, const pt_pair *pair);
/* A heading and an entry for each pair, if there are any. */
void view_describe_pairs(const dashboard *self, const char *title, const pairs *list,
                         scroll_text *out);

#endif
