/* Runs packets through a compiled game profile: decodes them, applies them to an agent, and builds
 * them. */
#ifndef TESTS_FUZZ_TRAFFIC_H
#define TESTS_FUZZ_TRAFFIC_H

#include "fuzz/support/harness.h"
#include "game/track/tracker.h"

typedef struct rig {
    tracker state;
    decoder reader;
    scope *names;
} rig;

/* The agent is never updated, so an open rig stays valid across fuzz_reset(). */
void rig_open(rig *self, const game_profile *profile);
void rig_close(rig *self);

/* Each part is a packet, a peer's notes, or the values for building every command's packets. */
void traffic_play(rig *self, bytes input);
/* Writes seeds that start with `head`: captured packets, if any, and one for each first byte. */
void traffic_seed(const char *profile_name, const void *head, size_t size, unsigned first_bytes);

#endif
