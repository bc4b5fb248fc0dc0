#include "tui/past/joined.h"

#include "app/xalloc.h"

static size_t segment_end(const history *past, size_t first)
{
    size_t end = first + 1;
    while (end < past->count && !(past->blocks[end].flags & BLOCK_KEYFRAME))
        end++;
    return end;
}

/* The last time that is known from a capture's blocks before `end`. */
static int64_t captured_until_ms(const history *past, size_t end)
{
    bool goes_on = end < past->count && !history_gap_before(past, end);
    return goes_on ? past->blocks[end].first_ms - 1 : past->blocks[end - 1].last_ms;
}

static void hold(joined *self, time_range range)
{
    time_range *last = self->held_count ? &self->held[self->held_count - 1] : NULL;
    if (last && range.from_ms - 1 <= last->to_ms)
        *last = range_around(*last, range);
    else
        *PUSH(self->held, self->held_count) = range;
}

static void append_blocks(joined *self, const history *from, size_t first, size_t end)
{
    for (size_t i = first; i < end && self->count > 0; i++)
        xcheck_ok(history_append(&self->all, &from->blocks[i]));
}

/* Appends the segments from `next` on that begin before a time, and returns the one after them.
 * Times must rise, so it leaves out one that overlaps, as after the session's clock was set back.
 */
static size_t append_segments(joined *self, size_t next, int64_t before_ms)
{
    for (; next < self->count; next++) {
        const history *blocks = &self->segments[next].blocks;
        if (history_first_ms(blocks) >= before_ms)
            break;
        if (history_last_ms(blocks) < before_ms &&
            (self->all.count == 0 || history_first_ms(blocks) > history_last_ms(&self->all)))
            append_blocks(self, blocks, 0, blocks->count);
        hold(self, self->segments[next].known);
    }
    return next;
}

static void rebuild(joined *self)
{
    const history *own = self->own;
    size_t next = 0;
    self->all.count = self->held_count = 0;
    for (size_t first = 0, end; first < own->count; first = end) {
        int64_t first_ms = own->blocks[first].first_ms;
        end = segment_end(own, first);
        next = append_segments(self, next, first_ms);
        append_blocks(self, own, first, end);
        hold(self,
             (time_range){first_ms, end < own->count ? captured_until_ms(own, end) : INT64_MAX});
    }
    if (own->count == 0)
        append_segments(self, next, INT64_MAX);
    self->is_current = true;
    self->own_dropped = own->dropped;
    self->own_count = own->count;
}

const history *joined_history(joined *self)
{
    const history *own = self->own;
    if (!self->is_current || self->own_dropped != own->dropped || self->own_count != own->count)
        rebuild(self);
    if (self->count == 0)
        return own;
    if (own->count > 0) /* its last block grows */
        self->all.blocks[self->all.count - 1] = own->blocks[own->count - 1];
    return &self->all;
}

static void insert_segment(joined *self, const history *from, size_t first, size_t end,
                           joined_segment added)
{
    for (size_t i = first; i < end; i++) {
        xcheck_ok(history_append(&added.blocks, &from->blocks[i]));
        added.bytes += 2 * sizeof(block) + from->blocks[i].messages.capacity;
    }
    joined_segment *place = PUSH(self->segments, self->count);
    for (; place > self->segments &&
           history_first_ms(&place[-1].blocks) > history_first_ms(&added.blocks);
         place--)
        *place = place[-1];
    *place = added;
    self->bytes += added.bytes;
    self->is_current = false;
    self->all.insertions++;
}

/* Empties a history whose messages now belong to the segments. */
static void forget_blocks(history *taken)
{
    for (size_t i = 0; i < taken->count; i++)
        taken->blocks[i].messages = (buffer){0};
    history_drop(taken, taken->count);
}

/* A span starts with the last moment at or before the time asked for. If the history already has a
 * moment from then on, the span's is put at the time asked for, so that times still rise. */
static void start_after_held(joined *self, history *span, int64_t asked_ms)
{
    const history *past = joined_history(self);
    if (past->count == 0 || history_first_ms(past) >= asked_ms)
        return;
    size_t end = segment_end(past, history_keyframe_at(past, asked_ms));
    if (past->blocks[end - 1].last_ms < history_first_ms(span))
        return;
    for (block *one = span->blocks; one < span->blocks + span->count; one++) {
        one->first_ms = MAX(one->first_ms, asked_ms);
        one->last_ms = MAX(one->last_ms, asked_ms);
    }
}

void joined_add(joined *self, history *span, time_range known)
{
    if (span->count > 0)
        start_after_held(self, span, known.from_ms);
    for (size_t first = 0, end; first < span->count; first = end) {
        end = segment_end(span, first);
        time_range part = {span->blocks[first].first_ms, span->blocks[end - 1].last_ms};
        part.from_ms = first == 0 ? MIN(part.from_ms, known.from_ms) : part.from_ms;
        part.to_ms =
            MAX(part.to_ms, end < span->count ? span->blocks[end].first_ms - 1 : known.to_ms);
        insert_segment(self, span, first, end, (joined_segment){.known = part, .fetched = true});
    }
    forget_blocks(span);
}

void joined_keep(joined *self, history *own)
{
    for (size_t first = 0, end; first < own->count; first = end) {
        end = segment_end(own, first);
        time_range known = {own->blocks[first].first_ms, captured_until_ms(own, end)};
        insert_segment(self, own, first, end, (joined_segment){.known = known});
    }
    forget_blocks(own);
}

void joined_remove(joined *self, size_t position)
{
    joined_segment *removed = &self->segments[position];
    self->bytes -= removed->bytes;
    history_drop(&removed->blocks, removed->blocks.count);
    memmove(removed, removed + 1, (--self->count - position) * sizeof *removed);
    self->is_current = false;
}

void joined_clear(joined *self)
{
    while (self->count > 0)
        joined_remove(self, self->count - 1);
    free(self->segments);
    free(self->all.blocks);
    free(self->held);
    *self = (joined){
        .own = self->own, .stored = self->stored, .all = {.insertions = self->all.insertions}};
}

time_range joined_first_missing(joined *self, time_range within)
{
    joined_history(self);
    for (size_t next = 0;;) {
        time_range part = outline_first_covered(self->stored, within);
        if (range_is_empty(part))
            return (time_range){0};
        while (next < self->held_count && self->held[next].to_ms < part.from_ms)
            next++;
        if (next == self->held_count)
            return part;
        if (self->held[next].from_ms > part.from_ms)
            return (time_range){part.from_ms, MIN(part.to_ms, self->held[next].from_ms - 1)};
        if (self->held[next].to_ms >= within.to_ms)
            return (time_range){0};
        within.from_ms = self->held[next].to_ms + 1;
    }
}

time_range joined_last_missing(joined *self, time_range within)
{
    time_range last = {0};
    for (time_range part; !range_is_empty(part = joined_first_missing(self, within));) {
        last = part;
        if (part.to_ms == within.to_ms)
            break;
        within.from_ms = part.to_ms + 1;
    }
    return last;
}

time_range joined_needed_for(joined *self, int64_t time_ms)
{
    const history *past = joined_history(self);
    int64_t held_ms = 0;
    if (past->count > 0 && history_first_ms(past) <= time_ms)
        held_ms = past->blocks[history_keyframe_at(past, time_ms)].first_ms;
    time_range part = joined_last_missing(self, (time_range){held_ms, time_ms});
    if (!range_is_empty(part))
        return (time_range){part.to_ms, part.to_ms};
    if (held_ms)
        return (time_range){0};
    part = joined_first_missing(
        self, (time_range){time_ms, past->count ? history_first_ms(past) : INT64_MAX});
    return (time_range){part.from_ms, part.from_ms};
}

const joined_segment *joined_segment_at(const joined *self, int64_t moment_ms)
{
    for (const joined_segment *one = self->segments; one && one < self->segments + self->count;
         one++)
        if (history_first_ms(&one->blocks) <= moment_ms &&
            moment_ms <= history_last_ms(&one->blocks))
            return one;
    return NULL;
}

static bool is_broken_before(joined *self, const history *past, size_t position)
{
    time_range between = {past->blocks[position - 1].last_ms, past->blocks[position].first_ms};
    return history_gap_before(past, position) &&
           !range_is_empty(joined_first_missing(self, between));
}

history joined_unbroken_at(joined *self, int64_t time_ms)
{
    const history *past = joined_history(self);
    history part = *past;
    if (past->count == 0)
        return part;
    size_t first = history_keyframe_at(past, time_ms), end = first + 1;
    while (first > 0 && !is_broken_before(self, past, first))
        first--;
    while (end < past->count && !is_broken_before(self, past, end))
        end++;
    part.blocks += first;
    part.count = end - first;
    return part;
}
