#include "agent/core/event_ring.h"

#include <stdlib.h>

#include "base/text.h"
#include "os/clock.h"

static void release(ring_entry *entry)
{
    free(entry->kind);
    free(entry->text);
    free(entry->packet);
    pairs_release(&entry->details);
    *entry = (ring_entry){0};
}

ring_entry *event_ring_add(event_ring *ring, const char *kind, pt_id peer, const char *text)
{
    ring_entry *entry = &ring->entries[ring->count++ % ring->capacity];
    release(entry);
    entry->time_ms = os_wall_ms();
    entry->kind = text_duplicate(kind, PT_MAX_NAME);
    entry->text = text_duplicate(text, ADMIN_MAX_EVENT_TEXT);
    entry->peer = peer;
    return entry;
}

ring_entry *event_add(pt_agent *agent, const char *kind, pt_id peer, const char *text)
{
    ring_entry *event = event_ring_add(&agent->events, kind, peer, text);
    if (event->kind && event->text)
        log_line(&agent->log, PT_LOG_INFO, "%s: %s", event->kind, event->text);
    return event;
}

void event_ring_write(pt_writer *out, const event_ring *ring, uint64_t number, pt_role role)
{
    const ring_entry *entry = &ring->entries[(number - 1) % ring->capacity];
    draft row_out = message_begin(out, entry->packet ? ADMIN_PACKET : ADMIN_EVENT);
    put_uint(row_out, EVENT_NUMBER, number);
    put_int(row_out, EVENT_TIME, entry->time_ms);
    put_text(row_out, EVENT_KIND, entry->kind);
    if (entry->peer)
        put_uint(row_out, EVENT_PEER, entry->peer);
    put_text(row_out, EVENT_TEXT, entry->text);
    if (entry->details.count)
        pairs_write(put_key(row_out, EVENT_DETAILS), &entry->details, name_withheld_from(role));
    if (entry->packet)
        sample_write(row_out, entry->packet);
}

void event_rings_init(pt_agent *agent)
{
    agent->events = (event_ring){.entries = agent->ring_space, .capacity = EVENT_RING};
    agent->packets =
        (event_ring){.entries = agent->ring_space + EVENT_RING, .capacity = PACKET_RING};
}

void event_rings_release(pt_agent *agent)
{
    for (size_t i = 0; i < COUNT(agent->ring_space); i++)
        release(&agent->ring_space[i]);
}
