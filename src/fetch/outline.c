#include "fetch/outline.h"

#include "base/util.h"
#include "os/clock.h"

enum {
    MARKS = BLOCK_NEW_EVENT | BLOCK_ALERT,
    /* An event or an alert that is closer to the last one than this part of the range joins it. */
    MARK_PARTS = 1000,
    MAX_GAPS = OUTLINE_MAX_BLOCKS - 2 * MARK_PARTS - 8
};

typedef struct outliner {
    buffer contents;
    int64_t written_ms; /* the end of the last block written */
} outliner;

static void write_block(outliner *self, const block *one)
{
    uint8_t space[32];
    pt_writer out = pt_writer_over(space, sizeof space);
    pt_write_uint(&out, one->flags);
    pt_write_int(&out, one->first_ms - self->written_ms);
    pt_write_int(&out, one->last_ms - one->first_ms);
    buffer_append(&self->contents, space, out.size);
    self->written_ms = one->last_ms;
}

/* Gaps of this length or less are left out. It is HISTORY_GAP_MS unless there are too many. */
static int64_t shortest_gap_ms(const block *first, const block *end)
{
    for (int64_t length_ms = HISTORY_GAP_MS;; length_ms *= 2) {
        size_t gaps = 0;
        for (const block *one = first + 1; one < end; one++)
            gaps += one->first_ms - one[-1].last_ms > length_ms;
        if (gaps <= MAX_GAPS / 2) /* a gap can cost two blocks */
            return length_ms;
    }
}

/* Writes blocks that have no gap between them. */
static void write_stretch(outliner *self, const block *first, const block *end, int64_t part_ms)
{
    block marked = {.first_ms = first->first_ms};
    int64_t marked_from_ms = 0;
    for (const block *one = first; one < end; one++) {
        if (!(one->flags & MARKS))
            continue;
        if (marked.flags && one->last_ms - marked_from_ms > part_ms) {
            write_block(self, &marked);
            marked = (block){.first_ms = marked.last_ms};
        }
        marked_from_ms = marked.flags ? marked_from_ms : one->last_ms;
        marked.flags |= BLOCK_EVENTS | (one->flags & MARKS);
        marked.last_ms = one->last_ms;
    }
    if (marked.flags)
        write_block(self, &marked);
    block plain = {.first_ms = marked.flags ? marked.last_ms : marked.first_ms,
                   .last_ms = end[-1].last_ms};
    if (!marked.flags || plain.last_ms > plain.first_ms)
        write_block(self, &plain);
}

void outline_write(const history *past, const history_query *query, piece *out)
{
    const block *first = &past->blocks[history_keyframe_at(past, query->from_ms)];
    const block *end = past->blocks + past->count;
    while (first < end && first->last_ms < query->from_ms)
        first++;
    while (end > first && end[-1].first_ms > query->to_ms)
        end--;
    if (first == end)
        return;
    outliner self = {0};
    block whole = {.first_ms = first->first_ms, .last_ms = end[-1].last_ms};
    int64_t gap_ms = shortest_gap_ms(first, end);
    for (const block *one = first + 1; one <= end; one++) {
        if (one < end && one->first_ms - one[-1].last_ms <= gap_ms)
            continue;
        write_stretch(&self, first, one, (whole.last_ms - whole.first_ms) / MARK_PARTS);
        first = one;
    }
    piece_add(out, &whole, &self.contents);
    buffer_free(&self.contents);
}

bool outline_read(const buffer *contents, history *out)
{
    pt_reader in = pt_reader_over(contents->data, contents->size);
    for (int64_t last_ms = 0; in.size > 0;) {
        uint64_t flags = pt_read_uint(&in), gap_ms = pt_read_uint(&in);
        uint64_t length_ms = pt_read_uint(&in);
        if (in.failed || out->count == OUTLINE_MAX_BLOCKS || gap_ms > OS_LAST_WALL_MS ||
            length_ms > OS_LAST_WALL_MS)
            return false;
        block one = {.flags = flags & (BLOCK_EVENTS | MARKS),
                     .first_ms = last_ms + (int64_t)gap_ms};
        last_ms = one.last_ms = one.first_ms + (int64_t)length_ms;
        if (one.first_ms == 0 || last_ms > OS_LAST_WALL_MS || !history_append(out, &one))
            return false;
    }
    return true;
}
