/* One player's link: a UDP proxy on loopback, on the caller's clock.
 *
 * Whether a datagram is lost depends only on the seed, its direction and the time, so extra
 * traffic does not change which of the game's datagrams are lost. */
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
/* Returns the address that the player connects to. */
ENetAddress seeded_link_address(const seeded_link *self);
/* Receives waiting datagrams, and forwards those that are due, in order. */
void seeded_link_step(seeded_link *self, uint32_t now_ms, link_conditions conditions);

#endif
