#include "harm/seeded_link.h"

#include <stdbool.h>
#include <stdlib.h>

#include "base/rng.h"

enum { UP, DOWN, DIRECTIONS, QUEUE_LENGTH = 1024, MAX_DATAGRAM = 1500 };

typedef struct datagram {
    uint32_t due_ms;
    size_t size;
    uint8_t data[MAX_DATAGRAM];
} datagram;

typedef struct direction {
    ENetSocket from;
    ENetAddress destination;
    datagram queue[QUEUE_LENGTH];
    size_t added, sent;
} direction;

struct seeded_link {
    uint64_t seed;
    direction ways[DIRECTIONS];
};

static ENetSocket open_socket(void)
{
    ENetAddress loopback = {.host = ENET_HOST_TO_NET_32(0x7F000001)};
    ENetSocket socket = enet_socket_create(ENET_SOCKET_TYPE_DATAGRAM);
    if (enet_socket_bind(socket, &loopback) != 0)
        abort();
    enet_socket_set_option(socket, ENET_SOCKOPT_NONBLOCK, 1);
    return socket;
}

seeded_link *seeded_link_open(ENetAddress server, uint64_t seed)
{
    seeded_link *self = calloc(1, sizeof *self);
    if (!self)
        abort();
    self->seed = seed;
    self->ways[UP].from = open_socket();
    self->ways[UP].destination = server;
    self->ways[DOWN].from = open_socket();
    return self;
}

ENetAddress seeded_link_address(const seeded_link *self)
{
    ENetAddress address;
    enet_socket_get_address(self->ways[UP].from, &address);
    return address;
}

static void receive(seeded_link *self, unsigned index, uint32_t now_ms, link_conditions conditions)
{
    direction *way = &self->ways[index];
    rng moment = {self->seed << 40 | (uint64_t)index << 32 | now_ms};
    bool lost = rng_next(&moment) % 100 < conditions.loss_pct;
    while (way->added - way->sent < QUEUE_LENGTH) {
        datagram *next = &way->queue[way->added % QUEUE_LENGTH];
        ENetAddress sender;
        int size = enet_socket_receive(
            way->from, &sender, &(ENetBuffer){.data = next->data, .dataLength = MAX_DATAGRAM}, 1);
        if (size <= 0)
            return;
        if (index == UP)
            self->ways[DOWN].destination = sender;
        next->size = (size_t)size;
        next->due_ms = now_ms + conditions.delay_ms;
        way->added += !lost;
    }
}

static void forward(seeded_link *self, unsigned index, uint32_t now_ms)
{
    direction *way = &self->ways[index];
    for (; way->sent < way->added; way->sent++) {
        datagram *next = &way->queue[way->sent % QUEUE_LENGTH];
        if (next->due_ms > now_ms)
            return;
        enet_socket_send(self->ways[index == UP ? DOWN : UP].from, &way->destination,
                         &(ENetBuffer){.data = next->data, .dataLength = next->size}, 1);
    }
}

void seeded_link_step(seeded_link *self, uint32_t now_ms, link_conditions conditions)
{
    for (unsigned index = 0; index < DIRECTIONS; index++) {
        receive(self, index, now_ms, conditions);
        forward(self, index, now_ms);
    }
}
