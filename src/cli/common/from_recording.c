#include "cli/common/from_recording.h"

#include <string.h>

#include "app/xalloc.h"
#include "cli/output/output.h"
#include "console/text/time_spec.h"

const option archive_flags[] = {
    {"from", OPTION_PATH, offsetof(archive, path), .meta = "FILE", .help = "read a recording"},
    {"at", OPTION_TEXT, offsetof(archive, at), .meta = "TIME",
     .help = "at 21:04:11, -90s from its end, +5m from its start (default: its end)"},
    {0},
};

static void tell(buffer *text)
{
    if (text->size)
        notify("%s", buffer_text(text));
    buffer_free(text);
}

exit_status archive_open(archive *self, const invocation *call, unsigned tables)
{
    pt_error error;
    buffer text = {0};
    if (!invocation_apply(call, archive_flags, self, &error) ||
        (self->at && !self->path && !fail(&error, "--at needs a recording: add --from FILE")) ||
        (self->path && !recording_open(self->path, &self->opened, &error)))
        return complain(STATUS_USAGE, &error);
    if (!self->path)
        return STATUS_DONE;
    self->place.of = &self->opened.past;
    recording_describe_flaws(&text, &self->opened, self->path);
    tell(&text);
    if (!moment_in_recording(self->at, self->place.of, &self->time_ms, &error))
        return complain(STATUS_USAGE, &error);
    if (!playhead_seek(&self->place, self->time_ms))
        out_of_memory();
    if (self->place.unreadable) {
        notify("%s is damaged at that time", self->path);
        return STATUS_USAGE;
    }
    moment_describe_gap(&text, &self->place, self->time_ms);
    tell(&text);
    const mirror_feed *events = &self->place.state->events;
    const mirror_event *last = mirror_feed_find(events, events->last);
    if (!self->place.next_ms && last && strcmp(last->kind, "gap") == 0 &&
        last->time_ms == self->place.state->status.time_ms)
        notify("the recording ends with a gap: %s", last->text);
    if ((self->place.state->synced & tables) != tables)
        notify("at that time the session's tables were still arriving, so rows may be missing");
    return STATUS_DONE;
}

void archive_walk_events(archive *self, void (*visit)(void *user), void *user)
{
    const history *past = self->place.of;
    for (size_t i = 0; i < past->count && past->blocks[i].last_ms < self->time_ms; i++) {
        if (past->blocks[i].flags & BLOCK_EVENTS) {
            if (!playhead_seek(&self->place, past->blocks[i].last_ms))
                out_of_memory();
            visit(user);
        }
    }
    if (!playhead_seek(&self->place, self->time_ms))
        out_of_memory();
    visit(user);
}

void archive_close(archive *self)
{
    playhead_free(&self->place);
    if (self->place.of)
        recording_close(&self->opened);
    options_free(archive_flags, self);
}
