/* Which desync report the dashboard shows, and the keys that open and leave it. */
#ifndef TUI_STATE_REPORT_SCREEN_H
#define TUI_STATE_REPORT_SCREEN_H

#include "base/words.h"
#include "mirror/mirror.h"
#include "storage/report_file.h"

typedef struct dashboard dashboard;

/* What SHOWING_REPORTS shows: the list, a report, or a peer's divergence. */
typedef struct report_screen {
    report_query query;
    pt_id event;     /* the peer's `diverged` event; 0 if there is none */
    bool from_list;  /* Escape returns to the list */
    bool from_peer;  /* or to the peer's detail */
    size_t selected; /* in the list */
} report_screen;

enum { REPORT_LIST_HEAD_LINES = 2 }; /* above the list's first row */

/* The `diverged` event that an event is, or that it announces the report of; or NULL. */
const mirror_event *report_screen_divergence(const dashboard *self, const mirror_event *event);
/* Finds the report that an event is about. False for other events. */
bool report_screen_query_of(const dashboard *self, const mirror_event *event, report_query *out);
/* Makes the next report be read again, because its file may have changed. */
void report_screen_refresh(dashboard *self);
/* Whether Enter would open the difference of the peer whose detail is open. */
bool report_screen_can_open_peer(const dashboard *self);
bool report_screen_can_open_row(const dashboard *self);

/* `:reports [ID]` */
bool report_screen_command(dashboard *self, const words *line, bool force, pt_error *error);
/* These return true if they have handled the key. */
bool report_screen_enter(dashboard *self);
bool report_screen_back(dashboard *self);
bool report_screen_move(dashboard *self, int lines);

#endif
