#include "bot/troop.h"

#include <stdlib.h>

#include "base/must.h"
#include "link/wait.h"

enum { LONGEST_REST_MS = 50, CROWD_TICK_MS = 16, FAREWELL_MS = 1000 };

troop troop_create(size_t count)
{
    allow_many_sockets();
    return (troop){.bots = must(calloc(count, sizeof(bot *))), .count = count};
}

void troop_destroy(troop *self)
{
    for (size_t i = 0; i < self->count; i++)
        bot_destroy(self->bots[i]);
    free(self->bots);
    *self = (troop){0};
}

uint64_t troop_update(troop *self, uint64_t now_ms)
{
    uint64_t rest_ms = LONGEST_REST_MS;
    for (size_t i = 0; i < self->count; i++) {
        uint64_t own_ms = self->bots[i] ? bot_update(self->bots[i], now_ms) : rest_ms;
        rest_ms = MIN(rest_ms, own_ms);
    }
    if (self->count <= TROOP_MAX_SOCKETS)
        return rest_ms;
    uint64_t spent_ms = pt_now_ms() - now_ms;
    return CROWD_TICK_MS - MIN(spent_ms, CROWD_TICK_MS);
}

size_t troop_sockets(const troop *self, pt_socket sockets[TROOP_MAX_SOCKETS])
{
    if (self->count > TROOP_MAX_SOCKETS)
        return 0;
    for (size_t i = 0; i < self->count; i++)
        sockets[i] = self->bots[i] ? pt_player_socket(bot_player(self->bots[i])) : -1;
    return self->count;
}

size_t troop_count_in(const troop *self, pt_player_status state)
{
    size_t count = 0;
    for (size_t i = 0; i < self->count; i++)
        count += self->bots[i] && pt_player_state(bot_player(self->bots[i])) == state;
    return count;
}

/* A bot that has lost its relay would only wait in vain. */
static bool any_closing(const troop *self)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->bots[i] && bot_status(self->bots[i]) != STATUS_UNREACHABLE &&
            pt_player_closing(bot_player(self->bots[i])))
            return true;
    return false;
}

void troop_leave(troop *self)
{
    uint64_t deadline_ms = pt_now_ms() + FAREWELL_MS;
    for (size_t i = 0; i < self->count; i++)
        if (self->bots[i])
            pt_player_leave(bot_player(self->bots[i]));
    while (any_closing(self) && pt_now_ms() < deadline_ms) {
        pt_socket sockets[TROOP_MAX_SOCKETS];
        uint64_t rest_ms = troop_update(self, pt_now_ms());
        if (any_closing(self))
            wait_for_sockets(sockets, troop_sockets(self, sockets), rest_ms);
    }
}
