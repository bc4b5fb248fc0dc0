#include "tap/packet/fragments.h"

#include <string.h>

/* Fragments leave together. A short wait keeps a reused id from joining two datagrams. */
enum { KEPT_US = 2000000 };

static partial_datagram *begin(partial_datagram *place, const fragment *piece)
{
    *place = (partial_datagram){.key = piece->key, .began_us = piece->time_us, .in_use = true};
    return place;
}

static partial_datagram *find_or_begin(fragments *self, const fragment *piece)
{
    for (partial_datagram *one = self->partial; one < self->partial + FRAGMENTS_AT_ONCE; one++)
        if (one->in_use && piece->time_us < one->began_us + KEPT_US &&
            memcmp(&one->key, &piece->key, sizeof one->key) == 0)
            return one;
    partial_datagram *replaced = &self->partial[self->oldest];
    self->oldest = (self->oldest + 1) % FRAGMENTS_AT_ONCE;
    return begin(replaced, piece);
}

static size_t units_in(size_t size)
{
    return (size + FRAGMENT_UNIT - 1) / FRAGMENT_UNIT;
}

const partial_datagram *fragments_add(fragments *self, const fragment *piece)
{
    size_t end = piece->offset + piece->size;
    if (end > FRAGMENTS_MAX_SIZE || (!piece->is_last && piece->size % FRAGMENT_UNIT != 0))
        return NULL;
    partial_datagram *joined = find_or_begin(self, piece);
    if (joined->is_whole) {
        if (end <= joined->size &&
            memcmp(joined->data + piece->offset, piece->data, piece->size) == 0)
            return NULL; /* a second interface shows it again */
        begin(joined, piece);
    }
    self->incomplete += piece->is_wanted && !joined->is_wanted;
    joined->is_wanted |= piece->is_wanted;
    memcpy(joined->data + piece->offset, piece->data, piece->size);
    memset(joined->has_unit + units_in(piece->offset), true, units_in(piece->size));
    if (piece->is_last)
        joined->size = end;
    if (!joined->size || memchr(joined->has_unit, false, units_in(joined->size)))
        return NULL;
    joined->is_whole = true;
    self->incomplete -= joined->is_wanted;
    return joined;
}
