#include "cli/common/from_recording.h"

#include <string.h>

#include "app/xalloc.h"
#include "cli/output/output.h"
#include "console/text/time_spec.h"

const option recording_flags[] = {
    {OPTION("from", OPTION_PATH, from_recording, path), .meta = "FILE",
     .help = "read a recording, not a live session"},
    {OPTION("at", OPTION_TEXT, from_recording, at), .meta = "TIME",
     .help = "the time in the recording: 21:04:11, -90s from the end or +5m from the start "
             "(default end)"},
    {0},
};

static void notify_if_any(buffer *text)
{
    if (text->size)
        notify("%s", buffer_text(text));
    buffer_free(text);
}

exit_status from_recording_open(from_recording *self, const invocation *call, unsigned tables)
{
    pt_error error;
    buffer text = {0};
    if (!invocation_apply(call, recording_flags, self, &error))
        return report_error(STATUS_USAGE, &error);
    if (!self->path)
        return self->at ? fail_with(STATUS_USAGE, "--at needs a recording: add --from FILE")
                        : STATUS_DONE;
    if (!recording_open(self->path, &self->opened, &error))
        return report_error(STATUS_USAGE, &error);
    self->place.of = &self->opened.past;
    recording_describe_flaws(&text, &self->opened, self->path);
    notify_if_any(&text);
    if (!time_spec_in_recording(self->at, self->place.of, &self->time_ms, &error))
        return report_error(STATUS_USAGE, &error);
    xcheck_ok(playhead_seek(&self->place, self->time_ms));
    if (self->place.unreadable)
        return fail_with(STATUS_USAGE, "%s is damaged at that time", self->path);
    time_spec_describe_gap(&text, &self->place, self->time_ms);
    notify_if_any(&text);
    const mirror_feed *events = &self->place.state->events;
    const mirror_event *last = mirror_feed_find(events, events->last);
    if (!self->place.next_ms && last && strcmp(last->kind, "gap") == 0 &&
        last->time_ms == self->place.state->status.time_ms)
        notify("the recording ends with a gap: %s", last->text);
    if ((self->place.state->synced & tables) != tables)
        notify("at that time the session's tables were still arriving, so rows may be missing");
    return STATUS_DONE;
}

void from_recording_walk_events(from_recording *self, void (*on_events)(void *user), void *user)
{
    const history *past = self->place.of;
    for (size_t i = 0; i < past->count && past->blocks[i].last_ms < self->time_ms; i++) {
        if (past->blocks[i].flags & BLOCK_EVENTS) {
            xcheck_ok(playhead_seek(&self->place, past->blocks[i].last_ms));
            on_events(user);
        }
    }
    xcheck_ok(playhead_seek(&self->place, self->time_ms));
    on_events(user);
}

void from_recording_close(from_recording *self)
{
    playhead_free(&self->place);
    if (self->place.of)
        recording_close(&self->opened);
    options_free(recording_flags, self);
}
