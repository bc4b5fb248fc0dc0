/* One player's link: a UDP proxy on loopback, on the caller's clock.
 *
 * Whether a datagram is lost depends only on the seed, its direction and the moment, so a run with
 * more traffic loses the same datagrams of the game's as a run with less. */
#ifndef TESTS_HARM_LINK_SIMULATOR_H
#define TESTS_HARM_LINK_SIMULATOR_H

#include <enet/enet.h>
#include <stdint.h>

typedef struct link_simulator link_simulator;

typedef struct link_conditions {
    uint32_t delay_ms; /* each way */
    uint32_t loss_pct; /* each way */
} link_conditions;

link_simulator *link_simulator_open(ENetAddress server, uint64_t seed);
/* What the player dials. */
ENetAddress link_simulator_address(const link_simulator *self);
/* Takes in what has been sent, and passes on what is due, in order. */
void link_simulator_step(link_simulator *self, uint32_t now_ms, link_conditions conditions);

#endif
