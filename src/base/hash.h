/* uthash, set up so that running out of memory is an answer and not an exit. After HASH_ADD, the
 * item is in the table only if HASH_ADDED(item). */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* Each entry of a chain is a cache miss, and uthash would let chains grow to ten. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 4U

#define HASH_ADDED(item) ((item)->hh.tbl != NULL)

#endif
