#include "tui/state/playback.h"

#include <inttypes.h>
#include <stdio.h>

#include "app/xalloc.h"
#include "console/text/format.h"
#include "console/text/time_spec.h"
#include "mirror/keyframe.h"
#include "tui/state/dashboard.h"

#define SLOWEST 0.25
#define FASTEST 256.0

static void show(dashboard *self, const session_mirror *past)
{
    playback *time = &self->playback;
    if (past != time->frozen) {
        mirror_destroy(time->frozen);
        time->frozen = NULL;
    }
    if (!past)
        playhead_free(&time->place);
    if (time->place.unreadable)
        status_message_set(&self->message, TONE_BAD,
                           "The file has changed or is damaged here, so rows are missing");
    time->place.unreadable = false;
    time->played_ms = (double)time->place.at_ms;
    self->past = past;
    dashboard_invalidate(self);
}

void playback_reset(dashboard *self)
{
    playback *time = &self->playback;
    show(self, NULL);
    history_capture_stop(&time->live);
    mirror_destroy(time->mark);
    value_series_free(&time->followed);
    *time = (playback){.file = time->file, .speed = 1};
    time->place.of = playback_history(self);
}

const history *playback_history(const dashboard *self)
{
    return self->playback.file ? &self->playback.file->past : &self->playback.live.past;
}

int64_t playback_moment_ms(const dashboard *self)
{
    const playback *time = &self->playback;
    return !self->past ? time->live.moment_ms : time->frozen ? time->frozen_ms : time->place.at_ms;
}

/* Takes the text out of its buffer. */
static void tell(dashboard *self, buffer *text)
{
    if (text->size)
        status_message_set(&self->message, TONE_TEXT, "%s", buffer_text(text));
    buffer_free(text);
}

static void tell_time(dashboard *self, const char *before, int64_t time_ms, const char *after)
{
    buffer text = {0};
    buffer_puts(&text, before);
    format_clock(&text, time_ms);
    buffer_puts(&text, after);
    tell(self, &text);
}

bool playback_check_history(dashboard *self)
{
    if (playback_history(self)->count > 0)
        return true;
    if (self->playback.live.too_large)
        status_message_set(
            &self->message, TONE_BAD,
            "There is no history: this session is too large for history_mib = %" PRId64
            " in the profile",
            self->settings->history_mib);
    else
        status_message_set(&self->message, TONE_TEXT, "There is no history yet");
    return false;
}

static void seek(dashboard *self, int64_t time_ms)
{
    if (!playhead_seek(&self->playback.place, time_ms))
        out_of_memory();
    show(self, self->playback.place.state);
}

void playback_toggle(dashboard *self)
{
    playback *time = &self->playback;
    if (time->file) {
        time->playing = !time->playing;
        time->clock_ms = pt_now_ms();
        if (time->playing && !time->place.next_ms)
            seek(self, 0);
    } else if (self->past) {
        show(self, NULL);
    } else if (dashboard_live(self)->incarnation) {
        time->frozen = xcheck(mirror_copy(dashboard_live(self)));
        time->frozen_ms = time->live.moment_ms;
        show(self, time->frozen);
    }
}

void playback_goto(dashboard *self, int64_t time_ms)
{
    const history *past = playback_history(self);
    buffer text = {0};
    if (!playback_check_history(self))
        return;
    if (self->message.style == TONE_TEXT)
        status_message_clear(&self->message);
    seek(self, time_ms);
    moment_describe_gap(&text, &self->playback.place, time_ms);
    if (text.size)
        *text.data = 'T';
    tell(self, &text);
    if (time_ms < history_first_ms(past))
        tell_time(self, "The history begins at ", history_first_ms(past), "");
    else if (time_ms > history_last_ms(past))
        tell_time(self, "The history ends at ", history_last_ms(past), "");
}

/* It goes by the seconds on the clock, so that a step and a step back undo each other. */
void playback_step(dashboard *self, int seconds)
{
    playhead *place = &self->playback.place;
    int64_t from_ms = playback_moment_ms(self);
    if (!self->past && seconds > 0) {
        status_message_set(&self->message, TONE_TEXT, "This is the present; %s steps back",
                           keymap_label(&self->keys, "earlier").text);
        return;
    }
    self->playback.playing = false;
    int64_t time_ms = (from_ms / 1000 + seconds) * 1000 + 999;
    if (seconds > 0 && playback_history(self)->count > 0) {
        if (!playhead_seek(place, from_ms))
            out_of_memory();
        time_ms = MAX(time_ms, place->at_ms > from_ms ? place->at_ms : place->next_ms);
    }
    playback_goto(self, time_ms);
}

void playback_to_event(dashboard *self, const mirror_event *event)
{
    const history *past = playback_history(self);
    if (!playback_check_history(self))
        return;
    if (event->time_ms < history_first_ms(past)) {
        tell_time(self, "That was before the history, which begins at ", history_first_ms(past),
                  "");
        return;
    }
    self->playback.playing = false;
    if (!playhead_seek_event(&self->playback.place, event->id, event->time_ms))
        out_of_memory();
    show(self, self->playback.place.state);
}

void playback_step_event(dashboard *self, int direction)
{
    playhead *place = &self->playback.place;
    if (!playback_check_history(self))
        return;
    self->playback.playing = false;
    if (!playhead_seek(place, playback_moment_ms(self)))
        out_of_memory();
    bool found = direction > 0 ? playhead_next_event(place) : playhead_previous_event(place);
    xcheck(place->state);
    const mirror_event *event = mirror_feed_find(&place->state->events, place->state->events.last);
    if (found || (self->past && !self->playback.frozen))
        show(self, place->state);
    if (found && event)
        status_message_set(&self->message, TONE_TEXT, "%s", event->text);
    else
        status_message_set(&self->message, TONE_TEXT, "The history has no %s event",
                           direction > 0 ? "later" : "earlier");
}

void playback_change_speed(dashboard *self, int direction)
{
    playback *time = &self->playback;
    if (time->file)
        time->speed = MAX(SLOWEST, MIN(FASTEST, time->speed * (direction > 0 ? 2 : 0.5)));
    else
        status_message_set(&self->message, TONE_TEXT, "Only a replay has a speed");
}

void playback_play(dashboard *self, uint64_t now_ms)
{
    playback *time = &self->playback;
    const playhead *place = &time->place;
    if (!time->playing || now_ms <= time->clock_ms)
        return;
    double played_ms = time->played_ms + (double)MIN(now_ms - time->clock_ms, 1000) * time->speed;
    if (played_ms - (double)place->at_ms > HISTORY_GAP_MS) /* a gap is not sat through */
        played_ms = MAX(played_ms, (double)place->next_ms);
    if (played_ms >= (double)place->next_ms) {
        seek(self, (int64_t)played_ms);
        time->playing = place->next_ms != 0;
        self->changed = true;
    }
    time->played_ms = played_ms;
    time->clock_ms = now_ms;
}

void playback_mark(dashboard *self)
{
    playback *time = &self->playback;
    char after[64];
    if (!dashboard_shown(self)->incarnation)
        return;
    mirror_destroy(time->mark);
    time->mark = xcheck(mirror_copy(dashboard_shown(self)));
    time->mark_ms = playback_moment_ms(self);
    snprintf(after, sizeof after, "; at another moment, %s compares the two",
             keymap_label(&self->keys, "compare").text);
    tell_time(self, "Marked ", time->mark->status.time_ms, after);
}

const value_series *playback_series(dashboard *self, admin_table which, pt_id id)
{
    if (!value_series_follow(&self->playback.followed, playback_history(self),
                             dashboard_shown(self), which, id, playback_moment_ms(self)))
        out_of_memory();
    return &self->playback.followed;
}
