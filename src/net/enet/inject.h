/* Gives an ENet host a datagram as if it had come from a given address. ENet reads only its socket,
 * so the host sends itself one byte, which is replaced with the datagram on arrival. */
#ifndef NET_ENET_INJECT_H
#define NET_ENET_INJECT_H

#include "net/address.h"

typedef struct stored_datagram {
    struct stored_datagram *next;
    ENetAddress from;
    enet_uint32 due; /* on ENet's clock */
    size_t size;
    uint8_t data[];
} stored_datagram;

/* Start with it zeroed. */
typedef struct datagram_queue {
    stored_datagram *first, *last;
    size_t bytes;
} datagram_queue;

/* False if memory runs out or the queue holds 1 MiB, in which case the datagram is dropped. */
bool datagram_queue_add(datagram_queue *queue, const ENetAddress *from, enet_uint32 due,
                        const void *data, size_t size);
void datagram_queue_drop_first(datagram_queue *queue);
void datagram_queue_clear(datagram_queue *queue);

/* The byte that is sent, which tells one host's injectors apart. */
typedef enum injector_tag { INJECT_DELAYED, INJECT_FORWARDED } injector_tag;

typedef struct injector {
    ENetHost *host;
    injector_tag tag;
    ENetAddress own_address;
    datagram_queue waiting;
} injector;

void injector_send(injector *self, const ENetAddress *from, enet_uint32 due, const void *data,
                   size_t size);
/* For the stage INTERCEPT_REPLACE: whether the host has just received this injector's byte. */
bool injector_owns_datagram(const injector *self);
/* Replaces that byte with the oldest datagram. False if there is none. `due` may be NULL. */
bool injector_replace_datagram(injector *self, enet_uint32 *due);

#endif
