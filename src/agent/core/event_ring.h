/* The ring buffers of recent events and recent packets. */
#ifndef AGENT_CORE_EVENT_RING_H
#define AGENT_CORE_EVENT_RING_H

#include "agent/core/state.h"

void event_rings_init(pt_agent *agent);
void event_rings_release(pt_agent *agent);
/* Overwrites the oldest entry once the ring is full. */
ring_entry *event_ring_add(const pt_agent *agent, event_ring *ring, const char *kind, pt_id peer,
                           const char *text);
/* Adds an event and logs it. The caller may then add details. */
ring_entry *event_add(pt_agent *agent, const char *kind, pt_id peer, const char *text);
/* Copies the sample. Over PACKET_REST_BYTES, the oldest packets are cut to their first bytes. False
 * if memory runs out. */
bool packet_add(pt_agent *agent, const pt_packet *packet, const packet_sample *sample);
void event_ring_write(pt_writer *out, const event_ring *ring, uint64_t number, pt_role role,
                      bool whole_packets);

#endif
