/* A short, ordered list of named values: a session's facts, or the details of a peer or event. */
#ifndef WIRE_PAIRS_H
#define WIRE_PAIRS_H

#include "peertop/codec.h"

/* Zeroed, it is empty. It owns its names and values. */
typedef struct pairs {
    pt_pair *items;
    size_t count;
} pairs;

/* A PT_NONE value removes the pair. False when the list is full or memory runs out. */
bool pairs_set(pairs *list, const char *name, const pt_value *value, bool *changed);
/* NULL if there is none. */
const pt_value *pairs_find(const pairs *list, const char *name);
void pairs_release(pairs *list);

/* On the wire it is a map from names to values. Pairs named `except`, in any letter case, are
 * left out. */
void pairs_write(pt_writer *writer, const pairs *list, const char *except);
/* Replaces the list. A NULL reader empties it. */
bool pairs_read(pt_reader *reader, pairs *list);

#endif
