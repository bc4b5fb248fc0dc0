#include "tui/chrome/timeline.h"

#include <stdlib.h>

/* If two fall in the same column, the later one in this list is shown. */
typedef enum marker {
    MARKER_QUIET,
    MARKER_GAP,
    MARKER_EVENT,
    MARKER_ALERT,
    MARKER_MARK,
    MARKER_FETCHING,
    MARKER_HERE
} marker;

enum { THOUSANDTHS = 1000 };

typedef struct timeline {
    int64_t first_ms, length_ms;
    int width;
    marker *markers;
} timeline;

static int column_at(const timeline *self, int64_t time_ms)
{
    int64_t offset_ms = MAX(0, MIN(time_ms - self->first_ms, self->length_ms));
    return (int)(offset_ms * (self->width - 1) / self->length_ms);
}

static void put_marker(timeline *self, int column_number, marker wanted)
{
    self->markers[column_number] = MAX(self->markers[column_number], wanted);
}

static void put_events(timeline *self, const history *past)
{
    for (size_t i = 0; i < past->count; i++) {
        const block *one = &past->blocks[i];
        if (one->flags & BLOCK_NEW_EVENT)
            put_marker(self, column_at(self, one->last_ms),
                       one->flags & BLOCK_ALERT ? MARKER_ALERT : MARKER_EVENT);
    }
}

/* Of the time between two moments in memory, only what the session does not have is a gap. */
static void put_gaps_between(timeline *self, const outline *stored, time_range between)
{
    for (time_range gap; !range_is_empty(gap = outline_first_uncovered(stored, between));
         between.from_ms = gap.to_ms + 1)
        if (gap.to_ms - gap.from_ms > HISTORY_GAP_MS)
            for (int at = column_at(self, gap.from_ms); at < column_at(self, gap.to_ms); at++)
                put_marker(self, at, MARKER_GAP);
}

static void put_gaps(timeline *self, const history *past, const outline *stored)
{
    int64_t after_ms = self->first_ms;
    for (size_t i = 0; i <= past->count; i++) {
        int64_t next_ms =
            i < past->count ? past->blocks[i].first_ms : self->first_ms + self->length_ms;
        if (next_ms - after_ms > HISTORY_GAP_MS)
            put_gaps_between(self, stored, (time_range){after_ms, next_ms});
        after_ms = i < past->count ? past->blocks[i].last_ms : after_ms;
    }
}

static void click(dashboard *self, size_t thousandths)
{
    time_range extent = playback_extent(self);
    playback_goto(self, extent.from_ms +
                            (extent.to_ms - extent.from_ms) * (int64_t)thousandths / THOUSANDTHS);
}

void timeline_draw(dashboard *self, line_writer line)
{
    static const struct {
        const char *unicode, *ascii;
        tone style;
    } styles[] = {[MARKER_QUIET] = {.unicode = "─", .ascii = "-", .style = TONE_FAINT},
                  [MARKER_GAP] = {.unicode = " ", .ascii = " ", .style = TONE_FAINT},
                  [MARKER_EVENT] = {.unicode = "•", .ascii = "o", .style = TONE_LABEL},
                  [MARKER_ALERT] = {.unicode = "!", .ascii = "!", .style = TONE_BAD},
                  [MARKER_MARK] = {.unicode = "M", .ascii = "M", .style = TONE_CHANGED},
                  [MARKER_FETCHING] = {.unicode = "░", .ascii = "?", .style = TONE_WARNING},
                  [MARKER_HERE] = {.unicode = "█", .ascii = "#", .style = TONE_TITLE}};
    const history *past = playback_history(self);
    const session_past *known = self->playback.past;
    time_range extent = playback_extent(self);
    timeline scale = {.first_ms = extent.from_ms,
                      .length_ms = MAX(extent.to_ms - extent.from_ms, 1)};
    fixed_text first = playback_time_text(self, extent.from_ms), last = text_clock(extent.to_ms);
    line_writer_cell(&line, TONE_FAINT, first.text, text_columns(first.text) + 1, false);
    line_writer end = line_writer_split_end(&line, text_columns(last.text) + 1);
    line_writer_cell(&end, TONE_FAINT, last.text, line_writer_room(&end), true);
    scale.width = line_writer_room(&line);
    if (scale.width < 2)
        return;
    scale.markers = xcalloc((size_t)scale.width, sizeof(marker));
    put_events(&scale, past);
    put_events(&scale, &known->stored.blocks);
    if (!session_past_awaits_outline(known))
        put_gaps(&scale, past, &known->stored);
    if (known->moments.is_urgent)
        put_marker(&scale, column_at(&scale, known->moments.asked.from_ms), MARKER_FETCHING);
    if (self->playback.mark && self->playback.mark_ms >= scale.first_ms)
        put_marker(&scale, column_at(&scale, self->playback.mark_ms), MARKER_MARK);
    put_marker(&scale, column_at(&scale, playback_moment_ms(self)), MARKER_HERE);
    for (int i = 0; i < scale.width; i++) {
        marker shown = scale.markers[i];
        dashboard_add_clickable(self, &line, line.x + 1, click,
                                (size_t)(i * THOUSANDTHS / (scale.width - 1)));
        line_writer_text(&line, styles[shown].style,
                         glyph(styles[shown].unicode, styles[shown].ascii));
    }
    free(scale.markers);
}
