#include "relay/packet_pool.h"

#include <enet/enet.h>
#include <stdint.h>
#include <stdlib.h>

#ifndef __has_feature /* which is how clang tells of ASan */
#define __has_feature(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { IS_USED = 0 };
#else
enum { IS_USED = 1 };
#endif

enum { BLOCK_SIZE = 192, BLOCKS = 16384 }; /* past either, malloc() takes over */

typedef union block {
    union block *next;
    _Alignas(64) uint8_t space[BLOCK_SIZE];
} block;

static block blocks[BLOCKS], *spare;
static size_t touched;

static void *ENET_CALLBACK take(size_t size)
{
    block *first = spare;
    if (size > BLOCK_SIZE || (!first && touched == BLOCKS))
        return malloc(size);
    if (!first)
        return &blocks[touched++];
    spare = first->next;
    __builtin_prefetch(spare, 1);
    return first;
}

static void ENET_CALLBACK give_back(void *memory)
{
    if ((uintptr_t)memory - (uintptr_t)blocks >= sizeof blocks) {
        free(memory);
        return;
    }
    ((block *)memory)->next = spare;
    spare = memory;
}

void packet_pool_install(void)
{
    if (IS_USED)
        enet_initialize_with_callbacks(ENET_VERSION,
                                       &(ENetCallbacks){.malloc = take, .free = give_back});
}
