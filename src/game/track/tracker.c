#include "game/track/tracker.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

#include "app/xalloc.h"
#include "game/track/tracked_records.h"
#include "os/safe_text.h"

static const ratelimit_rule event_rate = {.burst = 50, .period_ms = 100};

bool tracker_open(tracker *self, const game_profile *profile, pt_agent *agent, pt_error *error)
{
    *self = (tracker){.profile = profile, .agent = agent};
    for (size_t i = 0; i < profile->record_count; i++) {
        const record_def *kind = &profile->records[i];
        if (pt_agent_add_type(agent, kind->name, kind->fields, kind->count, error) < 0)
            return false;
    }
    return true;
}

/* With no connection left no packets are seen, so what was learned would only become stale. */
static void clear_game_state(tracker *self)
{
    tracked_records_clear(self, SIZE_MAX);
    for (size_t i = 0; i < self->profile->command_count; i++)
        if (self->profile->commands[i].is_setting)
            pt_agent_set_setting(self->agent, self->profile->commands[i].name, pt_none());
    for (size_t i = 0; i < COUNT(self->facts) && self->facts[i]; i++) {
        pt_agent_set_fact(self->agent, self->facts[i], pt_none());
        self->facts[i] = NULL;
    }
}

void tracker_close(tracker *self)
{
    if (self->own)
        tracker_remove_peer(self, self->own);
    for (tracked_peer *peer = self->peers, *next; peer; peer = next) {
        next = peer->next;
        tracker_remove_peer(self, peer);
    }
}

tracked_peer *tracker_add_peer(tracker *self, pt_id id, void *tunnel, uint32_t connect_data)
{
    tracked_peer *added = xcalloc(1, sizeof *added);
    added->id = id;
    added->tunnel = tunnel;
    added->slot = -1;
    added->arrived_ms = self->now_ms;
    added->memory = memory_create(self->profile, connect_data);
    if (id)
        DL_APPEND(self->peers, added);
    else
        self->own = added;
    return added;
}

void tracker_set_slot(tracker *self, tracked_peer *peer, int64_t slot)
{
    if (peer->id && peer->slot >= 0)
        LL_DELETE2(self->by_slot[peer->slot % SLOT_BUCKETS], peer, next_in_bucket);
    peer->slot = slot;
    if (peer->id && slot >= 0)
        LL_PREPEND2(self->by_slot[slot % SLOT_BUCKETS], peer, next_in_bucket);
}

void tracker_remove_peer(tracker *self, tracked_peer *peer)
{
    tracker_set_slot(self, peer, PT_NO_SLOT);
    tracked_records_remove_owned(self, peer);
    pt_agent_remove_peer(self->agent, peer->id);
    if (peer == self->own)
        self->own = NULL;
    else
        DL_DELETE(self->peers, peer);
    memory_destroy(self->profile, peer->memory);
    free(peer->name);
    free(peer);
    if (!self->peers && !(self->own && self->own->established))
        clear_game_state(self);
}

tracked_peer *tracker_find_peer(const tracker *self, pt_id id)
{
    tracked_peer *found = self->peers;
    while (found && found->id != id)
        found = found->next;
    return found;
}

tracked_peer *tracker_find_in_slot(const tracker *self, uint64_t slot)
{
    tracked_peer *found = NULL;
    for (tracked_peer *peer = self->by_slot[slot % SLOT_BUCKETS]; peer; peer = peer->next_in_bucket)
        if ((uint64_t)peer->slot == slot && (!found || peer->id < found->id))
            found = peer;
    return found;
}

void tracked_peer_append_name(buffer *out, const tracked_peer *peer)
{
    if (peer && peer->name)
        text_append_name(out, peer->name);
    else if (peer && peer->id)
        buffer_printf(out, "peer %" PRIu64, peer->id);
    else
        buffer_puts(out, peer ? "the gateway" : "someone");
}

void tracker_event(tracker *self, tracked_peer *source, const char *kind, pt_id peer,
                   const char *text)
{
    if (ratelimit_take(&source->events, event_rate, self->now_ms))
        pt_agent_event_with(self->agent, kind, peer, text, NULL, 0);
    else
        source->events_dropped++;
}

static void publish_count(const tracker *self, const tracked_peer *peer, const char *name,
                          uint64_t count)
{
    if (count)
        pt_agent_set_peer_detail(self->agent, peer->id, name, pt_uint(count));
}

void tracker_publish_counters(const tracker *self)
{
    for (const tracked_peer *peer = self->peers; peer; peer = peer->next) {
        for (unsigned i = 0; i < 2 * COUNT(peer->channel_bytes); i++) {
            char name[32];
            unsigned channel = i / 2;
            uint64_t bytes = peer->channel_bytes[channel][!(i % 2)];
            if (bytes)
                snprintf(name, sizeof name, "ch%u%s_%s_bytes", channel,
                         channel == COUNTED_CHANNELS ? "_up" : "", i % 2 ? "out" : "in");
            publish_count(self, peer, name, bytes);
        }
        publish_count(self, peer, "unknown_packets", peer->results[PACKET_UNKNOWN]);
        publish_count(self, peer, "broken_packets", peer->results[PACKET_BROKEN]);
        publish_count(self, peer, "imitated_commands", peer->results[PACKET_IMITATION]);
        publish_count(self, peer, "undeliverable_packets", peer->undeliverable);
        publish_count(self, peer, "events_dropped", peer->events_dropped);
    }
}
