/* Packets through a compiled game profile: decoded, applied to an agent, and built. */
#ifndef TESTS_FUZZ_TRAFFIC_H
#define TESTS_FUZZ_TRAFFIC_H

#include "fuzz/harness.h"
#include "game/track/tracker.h"

typedef struct rig {
    tracker state;
    decoder reader;
    scope *names;
} rig;

/* Its agent is never updated, so a rig that is never closed may outlast fuzz_reset(). */
void rig_open(rig *self, const game_profile *profile);
void rig_close(rig *self);

/* Each part is a packet, and also gives the values with which to build every command's packets. */
void traffic_play(rig *self, bytes input);
/* Seeds that start with `head`: real packets where there is a capture, and each first byte. */
void traffic_seed(const char *profile_name, const void *head, size_t size, unsigned first_bytes);

#endif
