/* Counts a game's packets in the agent, by kind and by the records and fields that they update. */
#ifndef GAME_TRACK_TRAFFIC_COUNT_H
#define GAME_TRACK_TRAFFIC_COUNT_H

#include "game/track/tracker.h"

/* The agent's number for each kind, plus two; 0 until it is first seen, so that a large game
 * profile uses up only the kinds that occur. Zeroed, it is empty. */
typedef struct packet_kinds {
    int16_t *layouts; /* one for each of the game profile's packets */
    int16_t results[PACKET_IMITATION + 1], channels[COUNTED_CHANNELS + 1];
} packet_kinds;

/* Call this when the game profile is replaced, and at the end. */
void packet_kinds_forget(packet_kinds *self);
/* Counts the packet that `decoded` has just read. */
void traffic_count_packet(const tracker *from, packet_kinds *kinds, const tracked_peer *source,
                          const packet_in *packet, const decoder *decoded, decode_result result);

#endif
