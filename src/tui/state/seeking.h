/* Goes to a moment of the history, fetching it from the session first if need be. Until it has
 * arrived the screen stays where it was, and the status message shows the progress. */
#ifndef TUI_STATE_SEEKING_H
#define TUI_STATE_SEEKING_H

#include "tui/past/event_search.h"
#include "tui/past/session_past.h"

typedef struct dashboard dashboard;
typedef void (*arrival_handler)(dashboard *self);

typedef enum seek_kind {
    SEEK_NOTHING,
    SEEK_TIME,
    SEEK_EVENT,
    SEEK_NEXT_EVENT,
    SEEK_PREVIOUS_EVENT
} seek_kind;

/* Zeroed, there is nowhere to go. */
typedef struct seeking {
    seek_kind kind;
    int64_t time_ms;
    char typed[80];   /* the time as typed, until the outline tells what it means; or "" */
    int64_t after_ms; /* for a step forward: if `time_ms` has no later moment, take the next */
    event_key event;
    int repeats; /* of a step to an event, asked for while it was waiting */
    arrival_handler arrived;

    bool renewed_outline;
    char progress[160]; /* the last status message about it */
} seeking;

/* If one of these cannot go as far as asked, the status message says why. `arrived` may be NULL,
 * may run before the call returns, and does not run after a failure or if it is cancelled. */
void playback_goto(dashboard *self, int64_t time_ms);
void playback_goto_then(dashboard *self, int64_t time_ms, arrival_handler arrived);
/* Fails if the text is not a time. */
bool playback_goto_typed(dashboard *self, const char *text, pt_error *error);
void playback_step(dashboard *self, int seconds);
void playback_to_event(dashboard *self, const mirror_event *event);
void playback_to_event_then(dashboard *self, const mirror_event *event, arrival_handler arrived);
void playback_step_event(dashboard *self, int direction);
/* The shown mirror's copy of an event from any mirror; NULL if it has none. */
const mirror_event *playback_find_event(const dashboard *self, const mirror_event *like);

void seeking_update(dashboard *self, const past_news *news);
/* False if there was nothing to cancel. */
bool seeking_cancel(dashboard *self);

#endif
