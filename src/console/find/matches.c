#include "console/find/matches.h"

#include "app/xalloc.h"

void match_list_add(match_list *self, const find_match *match)
{
    if (self->count == self->limit) {
        self->overflowed = true;
        return;
    }
    find_match *slot = PUSH(self->items, self->count);
    for (; slot > self->items && slot[-1].time_ms > match->time_ms; slot--)
        *slot = slot[-1];
    *slot = *match;
    slot->serial = self->count;
    slot->kind = xstrdup(match->kind);
    slot->text = xstrdup(match->text);
}

bool match_list_has(const match_list *self, const find_match *like, size_t serial)
{
    for (size_t i = 0; i < self->count; i++) {
        const find_match *one = &self->items[i];
        if (one->time_ms == like->time_ms && one->serial <= serial &&
            strcmp(one->kind, like->kind) == 0 && strcmp(one->text, like->text) == 0)
            return true;
    }
    return false;
}

ptrdiff_t match_list_position(const match_list *self, size_t serial)
{
    for (size_t i = self->count; i-- > 0;)
        if (self->items[i].serial == serial)
            return (ptrdiff_t)i;
    return -1;
}

void match_list_free(match_list *self)
{
    for (size_t i = 0; i < self->count; i++) {
        free(self->items[i].kind);
        free(self->items[i].text);
    }
    free(self->items);
    *self = (match_list){0};
}
