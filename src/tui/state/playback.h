/* Which moment the dashboard shows: pausing, stepping, seeking, and playing a recording. */
#ifndef TUI_STATE_PLAYBACK_H
#define TUI_STATE_PLAYBACK_H

#include "history/history_capture.h"
#include "history/recording.h"
#include "history/session_series.h"
#include "history/value_series.h"
#include "tui/state/plot_time.h"

typedef struct dashboard dashboard;

typedef struct playback {
    history_capture live;  /* the history of a live session */
    const recording *file; /* NULL unless this is a replay */
    playhead head;
    session_mirror *frozen; /* a copy of the live mirror, from a pause until the first seek */
    int64_t frozen_ms;

    bool playing;
    double speed;
    double played_ms;  /* the playing position, which can fall between two recorded moments */
    uint64_t clock_ms; /* when that was last advanced */

    session_mirror *mark; /* NULL until the user marks a moment */
    int64_t mark_ms;
    value_series series; /* for the row whose detail is open */
    bool series_wanted;  /* the last frame showed that it was `behind` */

    session_series figures;
    bool reading; /* the last frame's plots lack figures that are still being read */
    int64_t reading_from_ms;
    uint64_t reading_drawn_ms;
    plot_time plots;
} playback;

/* Frees and clears everything but a replay's file. */
void playback_reset(dashboard *self);
const history *playback_history(const dashboard *self);
/* The time of the shown moment, on the history's clock. */
int64_t playback_moment_ms(const dashboard *self);
/* Returns false, and says so in the status message, if there is no history. */
bool playback_check_history(dashboard *self);

/* Pauses or resumes; in a replay, plays or stops. */
void playback_toggle(dashboard *self);
/* If one of these cannot go as far as asked, the status message says why. */
void playback_goto(dashboard *self, int64_t time_ms);
void playback_step(dashboard *self, int seconds);
void playback_to_event(dashboard *self, const mirror_event *event);
void playback_step_event(dashboard *self, int direction);

/* Doubles (1) or halves (-1) a replay's speed. */
void playback_change_speed(dashboard *self, int direction);
/* Advances a replay that is playing, and reads on if `reading`. */
void playback_update(dashboard *self, uint64_t now_ms);

/* Whether playback_update() has work that should not wait. */
bool playback_is_reading(const dashboard *self);

void playback_mark(dashboard *self);
/* The past values of a row, up to the shown moment unless the series is `behind`. In that case
 * another frame follows at once. */
const value_series *playback_series(dashboard *self, admin_table which, pt_id id);
/* The session's figures from a time to the shown moment. It reads only as much as a key can wait
 * for, and sets `reading` if more is left. */
const session_series *playback_figures(dashboard *self, int64_t from_ms);
/* The earliest time for which there can be figures. */
int64_t playback_figures_first_ms(const dashboard *self);

#endif
