/* One player's link: a UDP proxy on loopback, on the caller's clock.
 *
 * Whether a datagram is lost depends only on the seed, its direction and the moment, so a run with
 * more traffic loses the same datagrams of the game's as a run with less. */
#ifndef HARM_SEEDED_LINK_H
#define HARM_SEEDED_LINK_H

#include <enet/enet.h>
#include <stdint.h>

typedef struct seeded_link seeded_link;

typedef struct link_conditions {
    uint32_t delay_ms; /* each way */
    uint32_t loss_pct; /* each way */
} link_conditions;

seeded_link *seeded_link_open(ENetAddress server, uint64_t seed);
/* What the player dials. */
ENetAddress seeded_link_address(const seeded_link *self);
/* Takes in what has been sent, and passes on what is due, in order. */
void seeded_link_step(seeded_link *self, uint32_t now_ms, link_conditions conditions);

#endif
