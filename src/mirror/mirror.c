#include "mirror/mirror.h"

#include <stdlib.h>

#include "base/parse.h"
#include "base/util.h"
#include "mirror/rows.h"

model *model_create(void)
{
    model *self = calloc(1, sizeof *self);
    if (self)
        rows_clear(self, TABLE_STATUS);
    return self;
}

void model_destroy(model *self)
{
    if (!self)
        return;
    for (admin_table which = 0; which < TABLE_COUNT; which++)
        rows_clear(self, which);
    free(self->journal);
    free(self);
}

bool model_keep_journal(model *self)
{
    if (!self->journal)
        self->journal = calloc(MODEL_JOURNAL_SIZE, sizeof *self->journal);
    return self->journal != NULL;
}

const model_peer *model_find_peer(const model *self, pt_id id)
{
    return id_map_find(&self->peers, id);
}

const model_record *model_find_record(const model *self, pt_id id)
{
    return id_map_find(&self->records, id);
}

int64_t model_stay_ms(const model *self, const model_peer *peer)
{
    if (!self->status.time_ms || !peer->joined_ms)
        return -1;
    int64_t uptime_ms = (int64_t)MIN(self->status.uptime_ms, INT64_MAX);
    int64_t stay_ms = peer->joined_uptime_ms < 0 ? self->status.time_ms - peer->joined_ms
                                                 : uptime_ms - peer->joined_uptime_ms;
    return MAX(stay_ms, 0);
}

const model_event *model_feed_find(const model_feed *feed, pt_id id)
{
    const model_event *event = feed->entries[id % MODEL_FEED_SIZE];
    return event && event->id == id ? event : NULL;
}

pt_id model_feed_first(const model_feed *feed)
{
    return feed->last > MODEL_FEED_SIZE ? feed->last - MODEL_FEED_SIZE + 1 : 1;
}

const setting_offer *model_find_setting(const model *self, const char *name)
{
    for (size_t i = 0; i < self->setting_count; i++)
        if (name_equal(self->settings[i].field.name, name))
            return &self->settings[i];
    return NULL;
}

const command_offer *model_find_command(const model *self, const char *name)
{
    for (size_t i = 0; i < self->command_count; i++)
        if (name_equal(self->commands[i].name, name))
            return &self->commands[i];
    return NULL;
}
