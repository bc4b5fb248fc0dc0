/* Which moment the dashboard shows, and the ways to another: pause, steps, jumps and playing. */
#ifndef TUI_STATE_PLAYBACK_H
#define TUI_STATE_PLAYBACK_H

#include "history/history_capture.h"
#include "history/recording.h"
#include "history/value_series.h"

typedef struct dashboard dashboard;

typedef struct playback {
    history_capture live;  /* of a live session */
    const recording *file; /* or this, in a replay */
    playhead place;
    session_mirror *frozen; /* the present as it was at the pause */
    int64_t frozen_ms;

    bool playing;
    double speed;
    double played_ms; /* how far playing has got, which can be between two moments */
    uint64_t clock_ms;

    session_mirror *mark;
    int64_t mark_ms;
    value_series followed; /* the row whose detail is open */
} playback;

/* Forgets all but a replay's file. */
void playback_reset(dashboard *self);
const history *playback_history(const dashboard *self);
/* The moment shown, as the history names it. */
int64_t playback_moment_ms(const dashboard *self);

/* Pauses or resumes; in a replay, plays or stops. */
void playback_toggle(dashboard *self);
/* Each of these says in the notice why it could not go as far as asked. */
void playback_goto(dashboard *self, int64_t time_ms);
void playback_step(dashboard *self, int seconds);
void playback_to_event(dashboard *self, const mirror_event *event);
void playback_step_event(dashboard *self, int direction);
/* False, with a notice, if there is no history. */
bool playback_check_history(dashboard *self);

/* Doubles (1) or halves (-1) a replay's speed. */
void playback_change_speed(dashboard *self, int direction);
/* Moves a replay on, if it is playing. */
void playback_play(dashboard *self, uint64_t now_ms);

void playback_mark(dashboard *self);
/* What a row of the shown model has been, up to the shown moment. */
const value_series *playback_series(dashboard *self, admin_table which, pt_id id);

#endif
