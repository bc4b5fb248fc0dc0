/* The events that tell how each connection through the gateway began and ended. */
#ifndef GATEWAY_EVENTS_H
#define GATEWAY_EVENTS_H

#include "game/track/tracker.h"

/* The latest refusals for a format, so that one attempt is one event. Zeroed, it is empty. */
typedef struct recent_refusals {
    struct refusal {
        ENetAddress from;
        uint64_t time_ms;
    } latest[64];
    size_t next;
    ratelimit events;
} recent_refusals;

void gateway_event_established(const world *state, const seat *arrived);
void gateway_event_ended(const world *state, const seat *leaver, const tunnel_ending *end);
void gateway_event_kicked(const world *state, const seat *leaver, const char *admin);
void gateway_event_banned(const world *state, const seat *refused, const char *reason);
/* A request to connect was in a format that cannot be served. */
void gateway_event_unserved(const world *state, recent_refusals *recent, const ENetAddress *from,
                            tunnel_end why);
/* Appends "9437184 bytes, over the 8 MiB of --buffer-mb". */
void gateway_event_append_oversize(buffer *out, size_t packet_size, size_t buffer_size);
/* A player came with the gateway's own connect data. */
void gateway_event_impostor(const world *state, const ENetAddress *from);

#endif
