#include "game/track/traffic_count.h"

#include <stdio.h>
#include <stdlib.h>

#include "app/xalloc.h"

enum { KIND_OFFSET = 2 }; /* so that the agent's refusal, -1, is remembered too */

void packet_kinds_forget(packet_kinds *self)
{
    free(self->layouts);
    self->layouts = NULL;
}

static int kind_named(pt_agent *agent, int16_t *known, const char *name)
{
    if (!*known)
        *known = (int16_t)(pt_agent_add_packet_kind(agent, name) + KIND_OFFSET);
    return *known - KIND_OFFSET;
}

/* With no layouts, a packet's channel is all that tells it from another. */
static int kind_of_channel(pt_agent *agent, packet_kinds *kinds, unsigned channel)
{
    char name[32];
    channel = MIN(channel, COUNTED_CHANNELS);
    if (!kinds->channels[channel])
        snprintf(name, sizeof name, "channel %u%s", channel,
                 channel == COUNTED_CHANNELS ? " and up" : "");
    return kind_named(agent, &kinds->channels[channel], name);
}

/* Returns how many messages it has counted. */
static size_t count_kinds(const tracker *from, packet_kinds *kinds, const packet_in *packet,
                          const decoder *decoded, decode_result result, pt_flow way)
{
    const game_profile *profile = from->profile;
    pt_agent *agent = from->agent;
    size_t left = packet->size, messages = 0;
    if (!kinds->layouts)
        kinds->layouts = xcalloc(profile->packet_count + 1, sizeof *kinds->layouts);
    for (const message_run *run = decoded->runs; run < decoded->runs + decoded->run_count; run++) {
        int16_t *known = &kinds->layouts[run->layout - profile->packets];
        pt_agent_count_kind(agent, kind_named(agent, known, run->layout->name), way, run->size,
                            run->messages);
        left -= run->size;
        messages += run->messages;
    }
    if (messages && (left == 0 || result == PACKET_KNOWN))
        return messages;
    int kind = profile->packet_count
                   ? kind_named(agent, &kinds->results[result], decode_result_name(result))
                   : kind_of_channel(agent, kinds, packet->channel);
    pt_agent_count_kind(agent, kind, way, left, 1);
    return messages + 1;
}

/* An update has the bytes read since the one before, and at least those of its fields. If they were
 * read earlier, as when one message updates two records, the earlier update gives them up. */
static void count_records(const tracker *from, const decoder *decoded, pt_flow way)
{
    size_t owed = 0;
    for (size_t i = decoded->effect_count; i-- > 0;) {
        const effect *one = &decoded->effects[i];
        if (one->step->kind != STEP_UPDATE)
            continue;
        int type = from->type_numbers[one->step->index];
        size_t in_fields = 0;
        for (size_t field = 0; field < from->profile->records[one->step->index].count; field++) {
            size_t at = one->first_field + field;
            if (decoded->fields[at].value.kind == PT_NONE)
                continue;
            pt_agent_count_field(from->agent, type, field, way, decoded->field_sizes[at], 1);
            in_fields += decoded->field_sizes[at];
        }
        size_t spare = one->size - MIN(one->size, in_fields);
        size_t given_up = MIN(owed, spare);
        owed += in_fields - MIN(one->size, in_fields) - given_up;
        pt_agent_count_type(from->agent, type, way, in_fields + spare - given_up, 1);
    }
}

void traffic_count_packet(const tracker *from, packet_kinds *kinds, const tracked_peer *source,
                          const packet_in *packet, const decoder *decoded, decode_result result)
{
    if (!source->id) /* peertop's own connection is not part of the session's traffic */
        return;
    pt_flow way = packet->from == FROM_SERVER ? PT_OUTGOING : PT_INCOMING;
    pt_agent_count_peer(from->agent, source->id,
                        count_kinds(from, kinds, packet, decoded, result, way));
    count_records(from, decoded, way);
}
