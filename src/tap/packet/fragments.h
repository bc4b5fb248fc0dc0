/* Joins the IP fragments of UDP datagrams, in a fixed amount of memory. */
#ifndef TAP_PACKET_FRAGMENTS_H
#define TAP_PACKET_FRAGMENTS_H

#include "peertop/types.h"

enum {
    FRAGMENTS_MAX_SIZE = 4096 + 64, /* ENet's largest datagram, with the headers before it */
    FRAGMENTS_AT_ONCE = 128,        /* datagrams; one more replaces the oldest */
    FRAGMENT_UNIT = 8
};

typedef struct fragment_key {
    uint8_t from[16], to[16];
    uint32_t id;
} fragment_key;

typedef struct fragment {
    fragment_key key;
    uint64_t time_us;
    size_t offset; /* a multiple of FRAGMENT_UNIT */
    bool is_last;
    bool is_wanted; /* its datagram counts as `incomplete` until it is whole */
    const uint8_t *data;
    size_t size;
} fragment;

typedef struct partial_datagram {
    fragment_key key;
    uint64_t began_us;
    size_t size; /* 0 until the last fragment has come */
    bool in_use, is_wanted, is_whole;
    bool has_unit[FRAGMENTS_MAX_SIZE / FRAGMENT_UNIT];
    uint8_t data[FRAGMENTS_MAX_SIZE];
} partial_datagram;

/* Zeroed, it is empty. */
typedef struct fragments {
    partial_datagram partial[FRAGMENTS_AT_ONCE];
    size_t oldest;
    uint64_t incomplete;
} fragments;

/* Returns the datagram if this fragment completes it, or else NULL. It lasts until the next call.
 */
const partial_datagram *fragments_add(fragments *self, const fragment *piece);

#endif
