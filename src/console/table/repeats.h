/* Finds the events that repeat one another, so that the dashboard can fold them into one row.
 * docs/reference/views/events.md has the rules. */
#ifndef CONSOLE_TABLE_REPEATS_H
#define CONSOLE_TABLE_REPEATS_H

#include "base/buffer.h"
#include "mirror/mirror.h"

/* Events that are shown as one row: that of the newest. */
typedef struct repeat_group {
    pt_id newest;
    size_t count;
    bool is_flood; /* of refusals from one address, under several names */
    int64_t first_ms, last_ms;
} repeat_group;

/* It holds ids and no pointers, so it may outlive the events. A zeroed one is empty. */
typedef struct repeats {
    struct repeat_slot {
        pt_id id;
        repeat_group group; /* only `newest` is set, unless this is the newest */
    } slots[MIRROR_FEED_SIZE];
} repeats;

/* Empty it, add the events that may be folded, and then group them. */
void repeats_clear(repeats *self);
void repeats_add(repeats *self, pt_id id);
void repeats_group(repeats *self, const mirror_feed *feed);

/* For these, `self` may be NULL. The first returns the event whose row stands for this one. */
pt_id repeats_newest(const repeats *self, pt_id id);
/* NULL unless the event is the newest of several. */
const repeat_group *repeats_find(const repeats *self, pt_id id);

/* The first appends "×12 in 43s". The second adds ", several names" for a flood. */
void repeat_group_format_count(const repeat_group *group, buffer *out);
void repeat_group_format(const repeat_group *group, buffer *out);

#endif
