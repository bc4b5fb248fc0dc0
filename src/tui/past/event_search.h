/* Finds the moments at which events happened, in a history of which parts may be missing. */
#ifndef TUI_PAST_EVENT_SEARCH_H
#define TUI_PAST_EVENT_SEARCH_H

#include "tui/past/joined.h"

/* What identifies an event in any mirror: each mirror gives it another id. */
typedef struct event_key {
    int64_t time_ms;
    char kind[PT_MAX_NAME + 1];
    char text[ADMIN_MAX_EVENT_TEXT + 1];
} event_key;

event_key event_key_of(const mirror_event *event);
/* NULL if the feed does not have it. */
const mirror_event *event_key_find(const event_key *key, const mirror_feed *feed);

typedef struct search_result {
    time_range needed; /* unless this is empty, fetch it and search again */
    int64_t moment_ms; /* 0 if there is none */
} search_result;

/* The first moment that has an event; if none has it, the moment at its time. */
search_result event_search_moment(joined *past, const event_key *key);
/* The first moment after `from_ms` with an event that is not among those `seen` then. */
search_result event_search_next(joined *past, int64_t from_ms, const mirror_feed *seen);
/* The last moment before `from_ms` with a new event. */
search_result event_search_previous(joined *past, int64_t from_ms);

#endif
