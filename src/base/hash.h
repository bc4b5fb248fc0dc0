/* uthash, configured not to exit when memory runs out. After HASH_ADD, the item is in the table
 * only if HASH_ADDED(item) is true. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#define HASH_ADDED(item) ((item)->hh.tbl != NULL)

#endif
