/* The public functions that add events and packets. */
#include <string.h>

#include "agent/core/event_ring.h"
#include "agent/core/refused_calls.h"
#include "agent/tables/joins.h"
#include "base/text.h"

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

static void show_packet(pt_agent *agent, const char *function, const pt_packet *packet,
                        packet_sample sample)
{
    if (!agent || !packet || (packet->size && !packet->data)) {
        refusal_log(agent, function, "the packet or its `data` is NULL");
        return;
    }
    sample.from_player = packet->from_player;
    sample.channel = packet->channel;
    sample.size = packet->size;
    text_copy(sample.delivery, sizeof sample.delivery, packet->delivery);
    if (packet->size)
        memcpy(sample.data, packet->data, sample_kept(&sample));
    if (packet->size > SAMPLE_BYTES) {
        sample.rest = (const uint8_t *)packet->data + SAMPLE_BYTES;
        sample.rest_size = MIN(packet->size, SAMPLE_WHOLE_BYTES) - SAMPLE_BYTES;
    }
    if (!packet_add(agent, packet, &sample))
        refusal_log(agent, function, "out of memory");
}

void pt_agent_show_packet(pt_agent *agent, const pt_packet *packet)
{
    show_packet(agent, __func__, packet, (packet_sample){0});
}

void pt_agent_show_counted_packet(pt_agent *agent, const pt_packet *packet, uint64_t left_out)
{
    show_packet(agent, __func__, packet, (packet_sample){.is_counted = true, .left_out = left_out});
}
