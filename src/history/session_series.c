#include "history/session_series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"

enum {
    KEPT_MS = 600000,    /* on each side of the times asked for */
    SORT_COST_BYTES = 32 /* ranking one link takes about as long as reading this much */
};

typedef struct link_figures {
    id_entry entry;
    float rtt_ms, loss_pct;
} link_figures;

/* One call's work. */
typedef struct reading {
    session_series *series;
    const history *past;
    size_t budget;
    bool unfinished;
} reading;

static void spend(reading *self, size_t bytes)
{
    self->budget -= MIN(bytes, self->budget);
}

static float known_figure(message *in, unsigned key)
{
    double figure = get_figure(in, key);
    return figure < 0 ? NAN : (float)figure;
}

static void remove_link(series_segment *self, link_figures *link)
{
    if (link)
        id_map_remove(&self->links, &link->entry);
    free(link);
    self->links_changed = true;
}

static void remove_links(series_segment *self)
{
    while (id_map_first(&self->links))
        remove_link(self, id_map_first(&self->links));
}

static bool read_link(series_segment *self, message *in)
{
    pt_id id = get_uint(in, PEER_ID);
    link_figures *link = id_map_find(&self->links, id);
    if (!link && id_map_count(&self->links) >= PT_MAX_PEERS)
        return true;
    if (!link && !(link = id_map_create(&self->links, id, sizeof *link)))
        return false;
    link->rtt_ms = known_figure(in, PEER_RTT);
    link->loss_pct = known_figure(in, PEER_LOSS);
    self->links_changed = true;
    return true;
}

static void read_status(float *figures, message *in)
{
    figures[FIGURE_PLAYERS] = (float)get_uint(in, STATUS_PLAYERS);
    figures[FIGURE_OUT] = known_figure(in, STATUS_OUT);
    figures[FIGURE_IN] = known_figure(in, STATUS_IN);
    figures[FIGURE_TICK] = known_figure(in, STATUS_TICK);
    figures[FIGURE_CPU] = known_figure(in, STATUS_CPU);
    figures[FIGURE_MEMORY] = known_figure(in, STATUS_MEMORY);
}

static int ascending(const void *a, const void *b)
{
    float first = *(const float *)a, second = *(const float *)b;
    return (first > second) - (first < second);
}

static void rank(const id_map *links, bool by_loss, float *worst, float *median)
{
    float sorted[PT_MAX_PEERS];
    size_t count = 0;
    for (const link_figures *link = id_map_first(links); link; link = id_map_next(link)) {
        float figure = by_loss ? link->loss_pct : link->rtt_ms;
        if (!isnan(figure))
            sorted[count++] = figure;
    }
    qsort(sorted, count, sizeof *sorted, ascending);
    *worst = count ? sorted[count - 1] : NAN;
    *median = count ? (sorted[(count - 1) / 2] + sorted[count / 2]) / 2 : NAN;
}

/* Stores the moment being read. It may be stored again, because the last moment can grow. */
static bool store_sample(reading *self, series_segment *into)
{
    float *figures = into->next.figures;
    if (into->links_changed) {
        rank(&into->links, false, &figures[FIGURE_WORST_RTT], &figures[FIGURE_MEDIAN_RTT]);
        rank(&into->links, true, &figures[FIGURE_WORST_LOSS], &figures[FIGURE_MEDIAN_LOSS]);
        spend(self, id_map_count(&into->links) * SORT_COST_BYTES);
        into->links_changed = false;
    }
    if (into->count == 0 || into->samples[into->count - 1].time_ms != into->next.time_ms) {
        session_sample *samples = array_grow(into->samples, into->count, sizeof *samples);
        if (!samples)
            return false;
        into->samples = samples;
        into->count++;
    }
    into->samples[into->count - 1] = into->next;
    return true;
}

static bool take_message(reading *self, series_segment *into, const block *here, message *in)
{
    int64_t moment_ms = in->type == HISTORY_MOMENT ? get_int(in, MOMENT_TIME) : 0;
    if (moment_ms > into->next.time_ms && moment_ms <= here->last_ms) {
        if (!store_sample(self, into))
            return false;
        into->next.time_ms = moment_ms;
    } else if (in->type == ADMIN_PEER) {
        return read_link(into, in);
    } else if (in->type == ADMIN_STATUS) {
        read_status(into->next.figures, in);
    } else if (in->type == ADMIN_GONE && get_uint(in, ROWS_TABLE) == TABLE_PEERS) {
        remove_link(into, id_map_find(&into->links, get_uint(in, ROWS_ID)));
    } else if (in->type == ADMIN_RESET && get_uint(in, ROWS_TABLE) == TABLE_PEERS) {
        remove_links(into);
    }
    return true;
}

/* NULL if the block cannot be loaded. */
static const buffer *messages_of(reading *self, const block *here)
{
    session_series *series = self->series;
    if (!self->past->load || here->messages.size > 0)
        return &here->messages;
    if (series->loaded_offset != here->offset) {
        series->loaded_offset =
            self->past->load(self->past, here, &series->loaded) ? here->offset : 0;
        spend(self, series->loaded.size);
    }
    return series->loaded_offset ? &series->loaded : NULL;
}

static bool read_block(reading *self, series_segment *into, const block *here, const buffer *held)
{
    pt_reader reader = pt_reader_over(buffer_text(held) + into->offset, held->size - into->offset);
    for (message in; message_read(&reader, &in);) {
        if (here->flags & BLOCK_KEYFRAME && in.type == ADMIN_RECORD) /* the peers came first */
            break;
        if (!take_message(self, into, here, &in))
            return false;
        into->offset += in.whole.size;
        spend(self, in.whole.size);
        self->unfinished = self->budget == 0 && reader.size > 0;
        if (self->unfinished)
            return true;
    }
    into->offset = held->size;
    return true;
}

static void free_segment(series_segment *self)
{
    remove_links(self);
    free(self->samples);
}

static series_segment empty_segment(int64_t first_ms)
{
    series_segment empty = {.first_ms = first_ms, .next = {.time_ms = first_ms}};
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        empty.next.figures[i] = NAN;
    return empty;
}

/* Reads on in the segment whose blocks are from `first` to before `end`. A block that cannot be
 * loaded ends it, so that the rest is a gap. */
static bool read_segment(reading *self, series_segment *into, size_t first, size_t end)
{
    if (into->closed && into->blocks_read == end - first)
        return true;
    if (into->closed || into->blocks_read >= end - first) { /* it is not the one that was read */
        free_segment(into);
        *into = empty_segment(into->first_ms);
    }
    for (;; into->blocks_read++, into->offset = 0) {
        const block *here = &self->past->blocks[first + into->blocks_read];
        self->unfinished = self->budget == 0;
        if (self->unfinished)
            return true;
        const buffer *held = messages_of(self, here);
        if (!held || into->offset > held->size)
            break;
        if (!read_block(self, into, here, held))
            return false;
        if (self->unfinished)
            return true;
        if (first + into->blocks_read + 1 < end)
            continue;
        if (!store_sample(self, into))
            return false;
        if (end == self->past->count && held == &here->messages) /* this block may still grow */
            return true;
        break;
    }
    remove_links(into);
    into->blocks_read = end - first;
    into->closed = true;
    return true;
}

/* Finds or inserts a segment, at or before the position `*at`. NULL if memory runs out. */
static series_segment *segment_at(session_series *self, int64_t first_ms, size_t *at)
{
    while (*at > 0 && self->segments[*at - 1].first_ms >= first_ms)
        --*at;
    if (*at < self->count && self->segments[*at].first_ms == first_ms)
        return &self->segments[*at];
    series_segment *segments = array_grow(self->segments, self->count, sizeof *segments);
    if (!segments)
        return NULL;
    self->segments = segments;
    memmove(segments + *at + 1, segments + *at, (self->count++ - *at) * sizeof *segments);
    segments[*at] = empty_segment(first_ms);
    return &segments[*at];
}

static void forget_outside(session_series *self, int64_t from_ms, int64_t until_ms)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        series_segment *one = &self->segments[i];
        bool is_last = i + 1 == self->count;
        if (one->first_ms > until_ms || (!is_last && one[1].first_ms < from_ms))
            free_segment(one);
        else
            self->segments[kept++] = *one;
    }
    self->count = kept;
}

series_progress session_series_read(session_series *self, const history *past, int64_t from_ms,
                                    int64_t until_ms, size_t budget)
{
    reading work = {.series = self, .past = past, .budget = budget};
    forget_outside(self, from_ms - KEPT_MS, until_ms + KEPT_MS);
    size_t at = self->count;
    size_t end = past->count ? history_keyframe_at(past, until_ms) + 1 : 0;
    while (end < past->count && !(past->blocks[end].flags & BLOCK_KEYFRAME))
        end++;
    while (end > 0 && past->blocks[end - 1].last_ms >= from_ms && !work.unfinished) {
        size_t first = end - 1;
        while (first > 0 && !(past->blocks[first].flags & BLOCK_KEYFRAME))
            first--;
        series_segment *segment = segment_at(self, past->blocks[first].first_ms, &at);
        if (!segment || !read_segment(&work, segment, first, end)) {
            session_series_free(self);
            return SERIES_NO_MEMORY;
        }
        end = first;
    }
    return work.unfinished ? SERIES_PARTIAL : SERIES_COMPLETE;
}

void session_series_free(session_series *self)
{
    for (size_t i = 0; i < self->count; i++)
        free_segment(&self->segments[i]);
    free(self->segments);
    buffer_free(&self->loaded);
    *self = (session_series){0};
}
