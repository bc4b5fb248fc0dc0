/* Which moment the dashboard shows, and the ways to another: pause, steps, jumps and playing. */
#ifndef TUI_STATE_PLAYBACK_H
#define TUI_STATE_PLAYBACK_H

#include "history/history_capture.h"
#include "history/recording.h"
#include "history/value_series.h"

typedef struct dashboard dashboard;

typedef struct travel {
    keeper live;           /* of a live session */
    const recording *file; /* or this, in a replay */
    playhead place;
    model *frozen; /* the present as it was at the pause */
    int64_t frozen_ms;

    bool playing;
    double speed;
    double played_ms; /* how far playing has got, which can be between two moments */
    uint64_t clock_ms;

    model *mark;
    int64_t mark_ms;
    trace followed; /* the row whose detail is open */
} travel;

/* Forgets all but a replay's file. */
void travel_reset(dashboard *self);
const history *travel_history(const dashboard *self);
/* The moment shown, as the history names it. */
int64_t travel_moment_ms(const dashboard *self);

/* Pauses or resumes; in a replay, plays or stops. */
void travel_toggle(dashboard *self);
/* Each of these says in the notice why it could not go as far as asked. */
void travel_goto(dashboard *self, int64_t time_ms);
void travel_step(dashboard *self, int seconds);
void travel_to_event(dashboard *self, const model_event *event);
void travel_step_event(dashboard *self, int direction);
/* False, with a notice, if there is no history. */
bool travel_is_possible(dashboard *self);

/* Doubles (1) or halves (-1) a replay's speed. */
void travel_change_speed(dashboard *self, int direction);
/* Moves a replay on, if it is playing. */
void travel_play(dashboard *self, uint64_t now_ms);

void travel_mark(dashboard *self);
/* What a row of the shown model has been, up to the shown moment. */
const trace *travel_trace(dashboard *self, admin_table which, pt_id id);

#endif
