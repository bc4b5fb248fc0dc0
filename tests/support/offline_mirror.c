#include "support/offline_mirror.h"

#include "support/unit.h"

static void apply(void *user, const uint8_t *messages, size_t size)
{
    pt_reader reader = pt_reader_over(messages, size);
    for (message in; message_read(&reader, &in);)
        require(mirror_apply(user, &in, NULL));
}

void offline_mirror_open(offline_mirror *self)
{
    *self = (offline_mirror){.now_ms = 1700000000000, .mirror = mirror_create()};
    self->config = (offline_config){.wall_ms = &self->now_ms, .write = apply, .user = self->mirror};
}

const mirror_traffic *traffic_named(const session_mirror *mirror, const char *name)
{
    const mirror_traffic *row = id_map_first(&mirror->traffic.rows);
    while (row && strcmp(row->name, name) != 0)
        row = id_map_next(row);
    return row;
}
