#include "relay/packet_pool.h"

#include <enet/enet.h>
#include <stdint.h>
#include <stdlib.h>

#ifndef __has_feature /* clang detects ASan with it; gcc lacks it */
#define __has_feature(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { POOL_ENABLED = 0 };
#else
enum { POOL_ENABLED = 1 };
#endif

enum { BLOCK_SIZE = 192, BLOCKS = 16384 }; /* beyond either limit, malloc() is used */

typedef union block {
    union block *next;
    _Alignas(64) uint8_t space[BLOCK_SIZE];
} block;

static block blocks[BLOCKS], *free_list;
static size_t blocks_used;

static void *ENET_CALLBACK pool_alloc(size_t size)
{
    block *first = free_list;
    if (size > BLOCK_SIZE || (!first && blocks_used == BLOCKS))
        return malloc(size);
    if (!first)
        return &blocks[blocks_used++];
    free_list = first->next;
    __builtin_prefetch(free_list, 1);
    return first;
}

static void ENET_CALLBACK pool_free(void *memory)
{
    if ((uintptr_t)memory - (uintptr_t)blocks >= sizeof blocks) {
        free(memory);
        return;
    }
    ((block *)memory)->next = free_list;
    free_list = memory;
}

void packet_pool_install(void)
{
    if (POOL_ENABLED)
        enet_initialize_with_callbacks(ENET_VERSION,
                                       &(ENetCallbacks){.malloc = pool_alloc, .free = pool_free});
}
