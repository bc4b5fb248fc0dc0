/* A hash map from 64-bit ids to the structs that embed an `id_entry` as their first member. */
#ifndef BASE_IDMAP_H
#define BASE_IDMAP_H

#include "base/hash.h"
#include "peertop/types.h"

typedef struct id_entry {
    pt_id id;
    UT_hash_handle hh;
} id_entry;

/* A zeroed map is empty. */
typedef struct id_map {
    id_entry *head;
} id_map;

/* Returns false if memory runs out. The id must not be in the map already. */
bool id_map_add(id_map *map, id_entry *entry);
/* Allocates a zeroed struct of `size` bytes, and adds it. Returns NULL if memory runs out. */
void *id_map_create(id_map *map, pt_id id, size_t size);
void id_map_remove(id_map *map, id_entry *entry);
void *id_map_find(const id_map *map, pt_id id);
size_t id_map_count(const id_map *map);

/* These iterate over the entries in the order that they were added, and return NULL at the end. */
static inline void *id_map_first(const id_map *map)
{
    return map->head;
}

static inline void *id_map_next(const void *entry)
{
    return ((const id_entry *)entry)->hh.next;
}

#endif
