#include "session/common/poll_arena.h"

#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *next;
    max_align_t data[];
};

pt_bytes poll_arena_copy(poll_arena *self, const void *data, size_t size)
{
    struct arena_block *added = malloc(sizeof *added + size + 1);
    if (!added)
        return (pt_bytes){0};
    added->next = self->first;
    self->first = added;
    if (size)
        memcpy(added->data, data, size);
    ((char *)added->data)[size] = '\0';
    return (pt_bytes){.data = added->data, .size = size};
}

void poll_arena_reset(poll_arena *self)
{
    for (struct arena_block *next; self->first; self->first = next) {
        next = self->first->next;
        free(self->first);
    }
}
