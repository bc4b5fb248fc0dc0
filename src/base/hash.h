/* uthash, set up so that running out of memory is an answer and not an exit. After HASH_ADD, the
 * item is in the table only if HASH_ADDED(item). */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#define HASH_ADDED(item) ((item)->hh.tbl != NULL)

#endif
