#include "tui/past/outline.h"

#include "app/xalloc.h"

enum { GROWING_MS = 10000 }; /* a history that ends earlier than this has stopped being written */

time_range range_overlap(time_range a, time_range b)
{
    return (time_range){MAX(a.from_ms, b.from_ms), MIN(a.to_ms, b.to_ms)};
}

time_range range_around(time_range a, time_range b)
{
    if (range_is_empty(a) || range_is_empty(b))
        return range_is_empty(a) ? b : a;
    return (time_range){MIN(a.from_ms, b.from_ms), MAX(a.to_ms, b.to_ms)};
}

void outline_replace(outline *self, history *blocks, int64_t present_ms)
{
    outline_free(self);
    self->blocks = *blocks;
    *blocks = (history){0};
    for (size_t i = 0; i < self->blocks.count; i++) {
        const block *one = &self->blocks.blocks[i];
        if (i == 0 || history_gap_before(&self->blocks, i))
            PUSH(self->stretches, self->count)->from_ms = one->first_ms;
        self->stretches[self->count - 1].to_ms = one->last_ms;
    }
    if (self->count > 0 && history_last_ms(&self->blocks) >= present_ms - GROWING_MS)
        self->stretches[self->count - 1].to_ms = INT64_MAX;
}

void outline_free(outline *self)
{
    history_drop(&self->blocks, self->blocks.count);
    free(self->stretches);
    *self = (outline){0};
}

/* The position of the first stretch that ends at or after a time, or else `count`. */
static size_t stretch_from(const outline *self, int64_t time_ms)
{
    size_t low = 0;
    for (size_t high = self->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (self->stretches[middle].to_ms < time_ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

time_range outline_first_covered(const outline *self, time_range within)
{
    size_t at = stretch_from(self, within.from_ms);
    return at < self->count ? range_overlap(self->stretches[at], within) : (time_range){0};
}

time_range outline_uncovered_at(const outline *self, int64_t time_ms)
{
    size_t at = stretch_from(self, time_ms);
    if (at < self->count && self->stretches[at].from_ms <= time_ms)
        return (time_range){0};
    return (time_range){at > 0 ? self->stretches[at - 1].to_ms + 1 : 0,
                        at < self->count ? self->stretches[at].from_ms - 1 : INT64_MAX};
}

time_range outline_first_uncovered(const outline *self, time_range within)
{
    time_range covered = outline_first_covered(self, within);
    if (!range_is_empty(covered) && covered.from_ms == within.from_ms) {
        if (covered.to_ms == within.to_ms)
            return (time_range){0};
        within.from_ms = covered.to_ms + 1;
    }
    return range_overlap(outline_uncovered_at(self, within.from_ms), within);
}
