/* Copies of payloads that stay valid for the game until the next poll begins. */
#ifndef SESSION_COMMON_POLL_ARENA_H
#define SESSION_COMMON_POLL_ARENA_H

#include "peertop/exchange.h"

/* A zeroed arena is empty. */
typedef struct poll_arena {
    struct arena_block *first;
} poll_arena;

/* The copy is aligned for any type, and has a NUL after it. Its data is NULL if memory runs out. */
pt_bytes poll_arena_copy(poll_arena *self, const void *data, size_t size);
void poll_arena_reset(poll_arena *self);

#endif
