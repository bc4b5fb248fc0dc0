/* The rings of recent events and recent packets. */
#include <stdlib.h>
#include <string.h>

#include "agent/core/state.h"
#include "base/text.h"
#include "base/util.h"
#include "os/os.h"

static void release(ring_entry *entry)
{
    free(entry->kind);
    free(entry->text);
    free(entry->packet);
    pairs_release(&entry->details);
    *entry = (ring_entry){0};
}

static ring_entry *add(event_ring *ring, const char *kind, pt_id peer, const char *text)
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
    ring_entry *event = add(&agent->events, kind, peer, text);
    if (event->kind && event->text)
        log_line(&agent->log, PT_LOG_INFO, "%s: %s", event->kind, event->text);
    return event;
}

void pt_agent_event_with(pt_agent *agent, const char *kind, pt_id peer, const char *text,
                         const pt_pair *details, size_t count)
{
    if (!agent)
        return;
    ring_entry *event = event_add(agent, kind, peer, text);
    const char *left_out = NULL;
    for (size_t i = 0; details && i < count; i++)
        if (!pairs_set(&event->details, details[i].name, &details[i].value, NULL))
            left_out = details[i].name ? details[i].name : "";
    joins_note_game_event(agent, event);
    if (left_out)
        refuse_pair_in(agent, __func__, &event->details, left_out);
    if (count && !details)
        refusal_log(agent, __func__, "`details` is NULL, so the event has none");
}

void pt_agent_event(pt_agent *agent, const char *kind, pt_id peer, const char *format, ...)
{
    if (!agent || !format) {
        refusal_log(agent, __func__, "`format` is NULL");
        return;
    }
    buffer text = {0};
    BUFFER_PRINT_ARGUMENTS(&text, format);
    pt_agent_event_with(agent, kind, peer, buffer_text(&text), NULL, 0);
    buffer_free(&text);
}

void pt_agent_show_packet(pt_agent *agent, const pt_packet *packet)
{
    if (!agent || !packet || (packet->size && !packet->data)) {
        refusal_log(agent, __func__, "the packet or its `data` is NULL");
        return;
    }
    packet_sample *sample = calloc(1, sizeof *sample);
    if (!sample) {
        refusal_log(agent, __func__, "out of memory");
        return;
    }
    sample->from_player = packet->from_player;
    sample->channel = packet->channel;
    sample->size = packet->size;
    text_copy(sample->delivery, sizeof sample->delivery, packet->delivery);
    if (packet->size)
        memcpy(sample->data, packet->data, sample_kept(sample));
    add(&agent->packets, packet->kind, packet->peer, packet->decoded)->packet = sample;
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
