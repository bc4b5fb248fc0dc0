#include "base/idmap.h"

#include <stdlib.h>

#include "base/rng.h"

/* Ids are often consecutive or share their low bits, and uthash picks a bucket by the low bits. */
static unsigned hash_id(pt_id id)
{
    return (unsigned)rng_next(&(rng){.state = id});
}

bool id_map_add(id_map *map, id_entry *entry)
{
    HASH_ADD_BYHASHVALUE(hh, map->head, id, sizeof entry->id, hash_id(entry->id), entry);
    return HASH_ADDED(entry);
}

void *id_map_create(id_map *map, pt_id id, size_t size)
{
    id_entry *entry = calloc(1, size);
    if (!entry)
        return NULL;
    entry->id = id;
    if (id_map_add(map, entry))
        return entry;
    free(entry);
    return NULL;
}

void id_map_remove(id_map *map, id_entry *entry)
{
    HASH_DELETE(hh, map->head, entry);
}

void *id_map_find(const id_map *map, pt_id id)
{
    id_entry *found = NULL;
    HASH_FIND_BYHASHVALUE(hh, map->head, &id, sizeof id, hash_id(id), found);
    return found;
}

size_t id_map_count(const id_map *map)
{
    return HASH_COUNT(map->head);
}
