/* A seeded network and a clock in memory, under real ENet hosts. It replaces ENet's socket and time
 * functions in any program that links it. */
#ifndef TESTS_UNIT_FOLLOW_NETWORK_H
#define TESTS_UNIT_FOLLOW_NETWORK_H

#include <enet/enet.h>
#include <stdbool.h>
#include <stdint.h>

/* One direction between a host and the server. Jitter reorders. */
typedef struct path {
    unsigned delay_ms, jitter_ms, loss_pct, duplicate_pct;
} path;

typedef enum network_moment { NETWORK_SENT, NETWORK_ARRIVED, NETWORK_READ } network_moment;

typedef struct network_datagram {
    struct network_datagram *prev, *next;
    uint16_t from, to; /* ports */
    uint64_t time_ms;  /* when it was sent; after that, when it arrives */
    size_t size;
    uint8_t data[ENET_PROTOCOL_MAXIMUM_MTU];
} network_datagram;

/* It may change a datagram that is being sent. */
typedef void network_observer(network_moment moment, network_datagram *datagram);

enum { SERVER_PORT = 1 };

extern uint64_t network_now_ms;

/* Starts again, with no datagrams and perfect paths. */
void network_reset(uint64_t seed, network_observer *observer);
ENetAddress network_address(uint16_t port);
path *network_path(uint16_t port, bool to_server);
void network_send(uint16_t from, uint16_t to, const void *data, size_t size);
/* Moves the clock on, and lets datagrams arrive. */
void network_advance(unsigned ms);

#endif
