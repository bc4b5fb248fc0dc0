#include "tui/state/playback.h"

#include <inttypes.h>

#include "app/xalloc.h"
#include "console/text/time_spec.h"
#include "mirror/keyframe.h"
#include "tui/state/dashboard.h"

enum {
    READ_BYTES = 128 << 10,   /* of history at a time: under a millisecond */
    ROW_READ_BYTES = 1 << 20, /* for a detail, in each frame */
    READING_REDRAW_MS = 200
};
#define SLOWEST 0.25
#define FASTEST 256.0

/* Shows a past mirror, or the live one if `past` is NULL. */
static void show(dashboard *self, const session_mirror *past)
{
    playback *play = &self->playback;
    if (past != play->frozen) {
        mirror_destroy(play->frozen);
        play->frozen = NULL;
    }
    if (!past)
        playhead_free(&play->head);
    if (play->head.unreadable)
        dashboard_message(self, TONE_BAD,
                          "The file has changed or is damaged here, so rows are missing");
    play->head.unreadable = false;
    play->played_ms = (double)play->head.at_ms;
    self->past = past;
    dashboard_invalidate(self);
}

void playback_reset(dashboard *self)
{
    playback *play = &self->playback;
    show(self, NULL);
    history_capture_stop(&play->live);
    mirror_destroy(play->mark);
    value_series_free(&play->series);
    session_series_free(&play->figures);
    *play = (playback){.file = play->file, .speed = 1};
    play->head.of = playback_history(self);
}

const history *playback_history(const dashboard *self)
{
    return self->playback.file ? &self->playback.file->past : &self->playback.live.past;
}

int64_t playback_moment_ms(const dashboard *self)
{
    const playback *play = &self->playback;
    return !self->past ? play->live.moment_ms : play->frozen ? play->frozen_ms : play->head.at_ms;
}

bool playback_check_history(dashboard *self)
{
    if (playback_history(self)->count > 0)
        return true;
    if (self->playback.live.too_large)
        dashboard_message(
            self, TONE_BAD,
            "There is no history: this session is too large for history_mib = %" PRId64
            " in the profile",
            self->settings->history_mib);
    else
        dashboard_message(self, TONE_TEXT, "There is no history yet");
    return false;
}

static void seek(dashboard *self, int64_t time_ms)
{
    xcheck_ok(playhead_seek(&self->playback.head, time_ms));
    show(self, self->playback.head.state);
}

void playback_toggle(dashboard *self)
{
    playback *play = &self->playback;
    if (play->file) {
        play->playing = !play->playing;
        play->clock_ms = pt_now_ms();
        if (play->playing && !play->head.next_ms)
            seek(self, 0);
    } else if (self->past) {
        show(self, NULL);
    } else if (dashboard_live(self)->incarnation) {
        play->frozen = xcheck(mirror_copy(dashboard_live(self)));
        play->frozen_ms = play->live.moment_ms;
        show(self, play->frozen);
    }
}

void playback_goto(dashboard *self, int64_t time_ms)
{
    const history *past = playback_history(self);
    buffer text = {0};
    if (!playback_check_history(self))
        return;
    if (self->message_tone == TONE_TEXT)
        dashboard_clear_message(self);
    seek(self, time_ms);
    time_spec_describe_gap(&text, &self->playback.head, time_ms);
    if (time_ms < history_first_ms(past))
        dashboard_message(self, TONE_TEXT, "The history begins at %s",
                          text_clock(history_first_ms(past)).text);
    else if (time_ms > history_last_ms(past))
        dashboard_message(self, TONE_TEXT, "The history ends at %s",
                          text_clock(history_last_ms(past)).text);
    else if (text.size) /* it starts with a lower-case t */
        dashboard_message(self, TONE_TEXT, "T%s", buffer_text(&text) + 1);
    buffer_free(&text);
}

/* Steps land on whole seconds of the clock, so that a step back undoes a step forward. */
void playback_step(dashboard *self, int seconds)
{
    playhead *head = &self->playback.head;
    int64_t from_ms = playback_moment_ms(self);
    if (!self->past && seconds > 0) {
        dashboard_message(self, TONE_TEXT, "This is the present; %s steps back",
                          keymap_label(&self->keys, "earlier").text);
        return;
    }
    self->playback.playing = false;
    int64_t time_ms = (from_ms / 1000 + seconds) * 1000 + 999;
    if (seconds > 0 && playback_history(self)->count > 0) {
        xcheck_ok(playhead_seek(head, from_ms));
        time_ms = MAX(time_ms, head->at_ms > from_ms ? head->at_ms : head->next_ms);
    }
    playback_goto(self, time_ms);
}

void playback_to_event(dashboard *self, const mirror_event *event)
{
    const history *past = playback_history(self);
    if (!playback_check_history(self))
        return;
    if (event->time_ms < history_first_ms(past)) {
        dashboard_message(self, TONE_TEXT, "That was before the history, which begins at %s",
                          text_clock(history_first_ms(past)).text);
        return;
    }
    self->playback.playing = false;
    xcheck_ok(playhead_seek_event(&self->playback.head, event->id, event->time_ms));
    show(self, self->playback.head.state);
}

void playback_step_event(dashboard *self, int direction)
{
    playhead *head = &self->playback.head;
    if (!playback_check_history(self))
        return;
    self->playback.playing = false;
    xcheck_ok(playhead_seek(head, playback_moment_ms(self)));
    bool found = direction > 0 ? playhead_next_event(head) : playhead_previous_event(head);
    xcheck(head->state);
    const mirror_event *event = mirror_feed_find(&head->state->events, head->state->events.last);
    if (found || (self->past && !self->playback.frozen))
        show(self, head->state);
    if (found && event)
        dashboard_message(self, TONE_TEXT, "%s", event->text);
    else
        dashboard_message(self, TONE_TEXT, "The history has no %s event",
                          direction > 0 ? "later" : "earlier");
}

void playback_change_speed(dashboard *self, int direction)
{
    playback *play = &self->playback;
    if (play->file)
        play->speed = MAX(SLOWEST, MIN(FASTEST, play->speed * (direction > 0 ? 2 : 0.5)));
    else
        dashboard_message(self, TONE_TEXT, "Only a replay has a speed");
}

static void read_figures(dashboard *self)
{
    playback *play = &self->playback;
    series_progress progress =
        session_series_read(&play->figures, playback_history(self), play->reading_from_ms,
                            playback_moment_ms(self), READ_BYTES);
    xcheck_ok(progress != SERIES_NO_MEMORY);
    play->reading = progress == SERIES_PARTIAL;
}

const session_series *playback_figures(dashboard *self, int64_t from_ms)
{
    playback *play = &self->playback;
    play->reading_from_ms = play->reading ? MIN(play->reading_from_ms, from_ms) : from_ms;
    play->reading_drawn_ms = pt_now_ms();
    read_figures(self);
    return &play->figures;
}

int64_t playback_figures_first_ms(const dashboard *self)
{
    const history *past = playback_history(self);
    const session_series *figures = &self->playback.figures;
    int64_t first_ms = past->count ? history_first_ms(past) : playback_moment_ms(self);
    return figures->count ? MIN(first_ms, figures->segments[0].first_ms) : first_ms;
}

void playback_update(dashboard *self, uint64_t now_ms)
{
    playback *play = &self->playback;
    const playhead *head = &play->head;
    self->changed |= play->series_wanted;
    play->series_wanted = false;
    if (play->reading) {
        read_figures(self);
        self->changed |= !play->reading || now_ms >= play->reading_drawn_ms + READING_REDRAW_MS;
    }
    if (!play->playing || now_ms <= play->clock_ms)
        return;
    double played_ms = play->played_ms + (double)MIN(now_ms - play->clock_ms, 1000) * play->speed;
    if (played_ms - (double)head->at_ms > HISTORY_GAP_MS) /* skip a gap in the recording */
        played_ms = MAX(played_ms, (double)head->next_ms);
    if (played_ms >= (double)head->next_ms) {
        seek(self, (int64_t)played_ms);
        play->playing = head->next_ms != 0;
        self->changed = true;
    }
    play->played_ms = played_ms;
    play->clock_ms = now_ms;
}

bool playback_is_reading(const dashboard *self)
{
    return self->playback.reading || self->playback.series_wanted;
}

void playback_mark(dashboard *self)
{
    playback *play = &self->playback;
    if (!dashboard_shown(self)->incarnation)
        return;
    mirror_destroy(play->mark);
    play->mark = xcheck(mirror_copy(dashboard_shown(self)));
    play->mark_ms = playback_moment_ms(self);
    dashboard_message(self, TONE_TEXT, "Marked %s; at another moment, %s compares the two",
                      text_clock(play->mark->status.time_ms).text,
                      keymap_label(&self->keys, "compare").text);
}

const value_series *playback_series(dashboard *self, admin_table which, pt_id id)
{
    xcheck_ok(value_series_follow(&self->playback.series, playback_history(self),
                                  dashboard_shown(self), which, id, playback_moment_ms(self),
                                  ROW_READ_BYTES));
    self->playback.series_wanted = self->playback.series.behind;
    return &self->playback.series;
}
