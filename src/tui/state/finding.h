/* The dashboard's search through the history, and the match that it shows. */
#ifndef TUI_STATE_FINDING_H
#define TUI_STATE_FINDING_H

#include "console/find/finder.h"

typedef struct dashboard dashboard;

enum { FINDING_MAX_MATCHES = 1000 };

/* Zeroed, nothing has been searched for. */
typedef struct finding {
    finder *search;
    const char *why_own; /* why only the dashboard's own history is searched; or NULL */
    size_t shown;        /* the serial of the match that was last gone to, or 0 */
    bool catching_up;    /* stepping on from that match's time, to a moment that shows it */
    bool jump_wanted;    /* to the first match, unless the user has moved on from the following */
    size_t view;
    int64_t moment_ms; /* 0 for the present */
    buffer status;     /* the status message that it last set */
    uint64_t drawn_ms;
} finding;

/* Starts a search in place of the last. `line` is what follows `:find`. */
bool finding_start(dashboard *self, const char *line, pt_error *error);
/* Call before the client is closed. */
void finding_reset(finding *self);
void finding_update(dashboard *self, uint64_t now_ms);
/* Whether finding_update() has work that should not wait. */
bool finding_is_reading(const finding *self);
/* False if no search was running. */
bool finding_cancel(dashboard *self);

/* Goes to the match at this position, and selects its row. */
void finding_show(dashboard *self, size_t position);
/* Goes to the next (1) or previous (-1) match. */
void finding_step(dashboard *self, int direction);
/* Appends a sentence on how far the search has got, and what it has covered. */
void finding_describe(const dashboard *self, buffer *out);

#endif
