#include "tui/past/figure_cache.h"

#include "app/xalloc.h"

enum {
    EXACT_SPAN_MS = 900000, /* up to this, every moment is fetched */
    STEPS = 500,            /* in a longer span: more than a plot has dots across */
    SHORTEST_MS = 1200,     /* a missing time this short does not show */
    BEHIND_RETRY_MS = 1000,
    FAILED_RETRY_MS = 10000
};

void figure_cache_cancel(figure_cache *self)
{
    history_fetch_close(self->running);
    free(self->arriving.samples);
    self->running = NULL;
    self->arriving = (figure_run){0};
}

void figure_cache_clear(figure_cache *self)
{
    figure_cache_cancel(self);
    free(self->held.samples);
    *self = (figure_cache){0};
}

static uint32_t step_for(time_range wanted)
{
    int64_t span_ms = wanted.to_ms - wanted.from_ms;
    return span_ms <= EXACT_SPAN_MS ? 0 : (uint32_t)(span_ms / STEPS / 1000 + 1) * 1000;
}

/* Whether a run is fine enough for what is wanted, and has the start of what is missing. */
static bool starts(const figure_run *run, uint32_t step_ms, time_range missing)
{
    return run->step_ms <= step_ms + step_ms / 4 && run->known.from_ms <= missing.from_ms &&
           run->known.to_ms + 1 >= missing.from_ms;
}

static void start(figure_cache *self, client *link, time_range missing, bool margin)
{
    uint32_t step_ms = step_for(self->wanted);
    int64_t margin_ms = margin ? (self->wanted.to_ms - self->wanted.from_ms) / 4 : 0;
    self->extends = starts(&self->held, step_ms, missing);
    if (self->extends && missing.to_ms - self->held.known.to_ms < SHORTEST_MS)
        return;
    self->arriving = (figure_run){
        .known = {self->extends ? self->held.known.to_ms + 1 : missing.from_ms - margin_ms,
                  missing.to_ms + margin_ms},
        .step_ms = step_ms};
    self->running =
        history_fetch_start(link, &(history_query){.kind = QUERY_FIGURES,
                                                   .from_ms = self->arriving.known.from_ms,
                                                   .to_ms = self->arriving.known.to_ms,
                                                   .step_ms = step_ms});
}

static void append_samples(figure_run *run, const session_sample *samples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (run->count == 0 || samples[i].time_ms > run->samples[run->count - 1].time_ms)
            *PUSH(run->samples, run->count) = samples[i];
}

/* Drops what a plot that follows the present has left far behind. */
static void forget_before(figure_run *run, int64_t time_ms)
{
    size_t old = 0;
    while (old < run->count && run->samples[old].time_ms < time_ms)
        old++;
    if (old == 0)
        return;
    run->count -= old;
    memmove(run->samples, run->samples + old, run->count * sizeof *run->samples);
    run->known.from_ms = time_ms;
}

static void keep_arrived(figure_cache *self, const outline *stored, uint64_t now_ms)
{
    figure_run *held = &self->held, *arrived = &self->arriving;
    int64_t written_ms = stored->count ? history_last_ms(&stored->blocks) : 0;
    if (arrived->count > 0)
        written_ms = MAX(written_ms, arrived->samples[arrived->count - 1].time_ms);
    if (written_ms < arrived->known.to_ms) { /* the session may not have written the rest yet */
        arrived->known.to_ms = MAX(written_ms, arrived->known.from_ms - 1);
        self->retry_ms = now_ms + BEHIND_RETRY_MS;
    }
    if (self->extends) {
        forget_before(held, 2 * self->wanted.from_ms - self->wanted.to_ms);
        append_samples(held, arrived->samples, arrived->count);
        held->known.to_ms = arrived->known.to_ms;
        held->step_ms = MAX(held->step_ms, arrived->step_ms);
    } else {
        figure_run replaced = *held;
        *held = *arrived;
        *arrived = replaced;
    }
}

static figures_result receive(figure_cache *self, const outline *stored, uint64_t now_ms,
                              pt_error *error)
{
    session_sample *samples;
    for (size_t count; (count = history_fetch_take_figures(self->running, &samples));) {
        append_samples(&self->arriving, samples, count);
        free(samples);
    }
    fetch_state state = history_fetch_state(self->running);
    if (state == FETCH_RUNNING)
        return FIGURES_NO_CHANGE;
    if (state == FETCH_DONE) {
        keep_arrived(self, stored, now_ms);
    } else {
        error_set(error, "%s", history_fetch_error(self->running));
        self->retry_ms = now_ms + FAILED_RETRY_MS;
    }
    figure_cache_cancel(self);
    return state == FETCH_DONE ? FIGURES_ADDED : FIGURES_FAILED;
}

figures_result figure_cache_update(figure_cache *self, client *link, joined *past, bool margin,
                                   uint64_t now_ms, pt_error *error)
{
    time_range missing = range_around(joined_first_missing(past, self->wanted),
                                      joined_last_missing(past, self->wanted));
    const figure_run *coming = self->extends ? &self->held : &self->arriving;
    if (self->running &&
        (range_is_empty(missing) || !starts(coming, step_for(self->wanted), missing)))
        figure_cache_cancel(self);
    if (!self->running && !range_is_empty(missing) && now_ms >= self->retry_ms)
        start(self, link, missing, margin);
    return self->running ? receive(self, past->stored, now_ms, error) : FIGURES_NO_CHANGE;
}

time_range figure_cache_first_missing(const figure_cache *self, joined *past, time_range within)
{
    time_range known = self->held.known;
    time_range part = joined_first_missing(past, within);
    if (range_is_empty(range_overlap(part, known)))
        return part;
    if (part.from_ms < known.from_ms)
        return (time_range){part.from_ms, known.from_ms - 1};
    return joined_first_missing(past, (time_range){known.to_ms + 1, within.to_ms});
}

static const session_sample *next_of_series(figure_reader *self)
{
    for (; self->segment < self->series->count; self->segment++, self->sample = 0) {
        const series_segment *one = &self->series->segments[self->segment];
        if (one->count == 0 || one->samples[one->count - 1].time_ms < self->from_ms)
            continue;
        /* A segment that was dropped and fetched again can overlap its old samples. */
        for (; self->sample < one->count; self->sample++)
            if (one->samples[self->sample].time_ms > self->last_ms)
                return &one->samples[self->sample];
    }
    return NULL;
}

/* Fetched samples can be a step apart, so only the outline tells a gap between them. */
static bool is_continuous(const figure_reader *self, int64_t time_ms)
{
    const figure_run *run = self->fetched;
    return self->last_ms + HISTORY_GAP_MS >= run->known.from_ms &&
           time_ms - HISTORY_GAP_MS <= run->known.to_ms &&
           range_is_empty(
               outline_first_uncovered(self->stored, (time_range){self->last_ms, time_ms}));
}

const session_sample *figure_reader_next(figure_reader *self)
{
    const figure_run *run = self->fetched;
    const session_sample *next = next_of_series(self);
    while (self->next_fetched < run->count &&
           run->samples[self->next_fetched].time_ms <= self->last_ms)
        self->next_fetched++;
    bool was_fetched = self->is_fetched;
    self->is_fetched =
        self->next_fetched < run->count &&
        (!next || (self->sample == 0 && run->samples[self->next_fetched].time_ms < next->time_ms));
    if (self->is_fetched)
        next = &run->samples[self->next_fetched];
    else if (next)
        self->sample++;
    else
        return NULL;
    bool holds = (was_fetched || self->is_fetched) && is_continuous(self, next->time_ms);
    self->gap_ms = holds ? INT64_MAX : HISTORY_GAP_MS;
    self->last_ms = next->time_ms;
    return next;
}
