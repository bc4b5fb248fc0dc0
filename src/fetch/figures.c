#include "fetch/figures.h"

#include <math.h>

#include "base/util.h"
#include "os/clock.h"

enum { READ_AT_ONCE = 256 << 10, MAX_SAMPLES = 1 << 20 /* in a piece */ };

typedef struct reducer {
    const history_query *query;
    buffer contents;
    int64_t first_ms, written_ms;
    session_sample lowest, highest; /* of this step, at its first and its last moment so far */
} reducer;

static void write_sample(reducer *self, const session_sample *sample)
{
    uint8_t space[9 * (FIGURE_COUNT + 2)];
    pt_writer out = pt_writer_over(space, sizeof space);
    pt_write_array(&out, 1 + FIGURE_COUNT);
    pt_write_int(&out, sample->time_ms - self->written_ms);
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        if (isnan(sample->figures[i]))
            pt_write_null(&out);
        else
            pt_write_float(&out, sample->figures[i]);
    }
    buffer_append(&self->contents, space, out.size);
    self->first_ms = self->first_ms ? self->first_ms : sample->time_ms;
    self->written_ms = sample->time_ms;
}

static void end_step(reducer *self)
{
    if (self->lowest.time_ms)
        write_sample(self, &self->lowest);
    if (self->highest.time_ms > self->lowest.time_ms)
        write_sample(self, &self->highest);
}

static void add_sample(reducer *self, const session_sample *sample)
{
    int64_t step_ms = MAX(self->query->step_ms, 1);
    if (sample->time_ms < self->query->from_ms || sample->time_ms > self->query->to_ms)
        return;
    if (!self->lowest.time_ms || sample->time_ms / step_ms != self->lowest.time_ms / step_ms) {
        end_step(self);
        self->lowest = self->highest = *sample;
    }
    self->highest.time_ms = sample->time_ms;
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        self->lowest.figures[i] = fminf(self->lowest.figures[i], sample->figures[i]);
        self->highest.figures[i] = fmaxf(self->highest.figures[i], sample->figures[i]);
    }
}

/* Adds the segment whose keyframe is at that time. */
static void add_segment(reducer *self, const history *past, int64_t time_ms, piece *out)
{
    session_series series = {0};
    series_progress progress;
    do {
        progress = session_series_read(&series, past, time_ms, time_ms, READ_AT_ONCE);
        out->bytes_read += READ_AT_ONCE;
    } while (progress == SERIES_PARTIAL);
    out->stored.failed |= progress == SERIES_NO_MEMORY;
    for (size_t i = 0; series.count && i < series.segments[0].count; i++)
        add_sample(self, &series.segments[0].samples[i]);
    session_series_free(&series);
}

void figures_write(const history *past, const history_query *query, piece *out)
{
    reducer self = {.query = query};
    for (size_t i = history_keyframe_at(past, query->from_ms); i < past->count; i++) {
        const block *one = &past->blocks[i];
        if (!(one->flags & BLOCK_KEYFRAME))
            continue;
        if (one->first_ms > query->to_ms || piece_is_full(out)) {
            out->next_ms = one->first_ms;
            out->more = one->first_ms <= query->to_ms;
            break;
        }
        add_segment(&self, past, one->first_ms, out);
    }
    end_step(&self);
    if (self.first_ms)
        piece_add(out, &(block){.first_ms = self.first_ms, .last_ms = self.written_ms},
                  &self.contents);
    buffer_free(&self.contents);
}

/* Figures from a later release are skipped, and those that an earlier one lacks are unknown. */
static void read_figures(pt_reader *in, size_t count, float *figures)
{
    for (size_t i = 0; i < MAX(count, FIGURE_COUNT) && !in->failed; i++) {
        double figure = i >= count || pt_read_null(in) ? NAN : pt_read_float(in);
        if (i < FIGURE_COUNT)
            figures[i] = figure >= 0 && figure < 1e15 ? (float)figure : NAN;
    }
}

bool figures_read(const buffer *contents, session_sample **samples, size_t *count)
{
    pt_reader in = pt_reader_over(contents->data, contents->size);
    for (session_sample next = {0}; in.size > 0;) {
        size_t items = pt_read_array(&in);
        uint64_t after_ms = pt_read_uint(&in);
        if (items == 0 || after_ms == 0 || after_ms > (uint64_t)(OS_LAST_WALL_MS - next.time_ms))
            return false;
        next.time_ms += (int64_t)after_ms;
        read_figures(&in, items - 1, next.figures);
        session_sample *grown =
            in.failed || *count == MAX_SAMPLES ? NULL : array_grow(*samples, *count, sizeof next);
        if (!grown)
            return false;
        *samples = grown;
        grown[(*count)++] = next;
    }
    return true;
}
