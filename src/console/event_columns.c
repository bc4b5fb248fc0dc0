/* The columns of the event table. */
#include <string.h>

#include "console/column_tables.h"
#include "console/format.h"

#define EVENT ((const model_event *)at->row)

/* By arrival, which is by time even when the session's clock steps. */
static pt_value order(const column *self, const cell_source *at)
{
    (void)self;
    return pt_uint(EVENT->id);
}

static void as_clock(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    format_clock(out, EVENT->time_ms);
}

static pt_value kind(const column *self, const cell_source *at)
{
    (void)self;
    return pt_text(EVENT->kind);
}

static pt_value peer(const column *self, const cell_source *at)
{
    (void)self;
    return EVENT->peer ? pt_uint(EVENT->peer) : pt_none();
}

static pt_value text(const column *self, const cell_source *at)
{
    (void)self;
    return pt_text(EVENT->text);
}

static pt_value detail(const column *self, const cell_source *at)
{
    const char *key = strchr(self->key, '.') + 1;
    return column_shown(key, pairs_find(&EVENT->details, key), at);
}

const column event_detail_column = {"", "", 6, true, false, 65, detail, NULL};

/* key, title, width, stretches, right, priority, value, format */
const column event_columns[] = {
    {"time", "TIME", 8, false, false, 90, order, as_clock},
    {"kind", "KIND", 8, true, false, 60, kind, NULL},
    {"peer", "PEER", 5, false, true, 30, peer, NULL},
    {"text", "EVENT", 40, true, false, 100, text, NULL},
    {.key = ""},
};
