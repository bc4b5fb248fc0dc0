#include "bot/bot_group.h"

#include <stdlib.h>

#include "app/wait.h"
#include "app/xalloc.h"
#include "os/socket.h"

enum {
    LONGEST_REST_MS = 50,
    CROWD_TICK_MS = 2,
    SET_OUT_A_MS = 2,   /* each join is a handshake, and a relay must not be buried in them */
    MOST_SET_OUT = 128, /* at once, after a stall */
    LONGEST_GATHERING_MS = 5000,
    FAREWELL_MS = 1000
};

bool bot_group_is_crowd(size_t count)
{
    return count > BOT_GROUP_MAX_SOCKETS;
}

bot_group bot_group_create(size_t count)
{
    socket_raise_limit();
    return (bot_group){.bots = xcheck(calloc(count, sizeof(bot *))),
                       .count = count,
                       .due_ms = xcheck(calloc(count, sizeof(uint64_t)))};
}

void bot_group_destroy(bot_group *self)
{
    for (size_t i = 0; i < self->count; i++)
        bot_destroy(self->bots[i]);
    free(self->bots);
    free(self->due_ms);
    *self = (bot_group){0};
}

/* Play waits for the last to join, because it would take the time that the handshakes need. */
static bool is_gathering(bot_group *self, uint64_t now_ms)
{
    self->began_ms = self->began_ms ? self->began_ms : now_ms;
    while (self->answered < self->count &&
           (!self->bots[self->answered] ||
            pt_player_state(bot_player(self->bots[self->answered])) != PT_PLAYER_CONNECTING))
        self->answered++;
    return self->answered < self->count && now_ms - self->began_ms < LONGEST_GATHERING_MS;
}

static uint64_t update_crowd(bot_group *self, uint64_t now_ms)
{
    uint64_t (*update)(bot *, uint64_t) = is_gathering(self, now_ms) ? bot_stand_by : bot_update;
    size_t more = (size_t)MIN((now_ms - self->set_out_ms) * SET_OUT_A_MS, MOST_SET_OUT);
    self->set_out = MIN(self->set_out + more, self->count);
    self->set_out_ms = now_ms;
    for (size_t i = 0; i < self->set_out; i++)
        if (now_ms >= self->due_ms[i] && self->bots[i])
            self->due_ms[i] = now_ms + update(self->bots[i], now_ms);
    return CROWD_TICK_MS - MIN(pt_now_ms() - now_ms, CROWD_TICK_MS);
}

uint64_t bot_group_update(bot_group *self, uint64_t now_ms)
{
    if (bot_group_is_crowd(self->count))
        return update_crowd(self, now_ms);
    uint64_t rest_ms = LONGEST_REST_MS;
    for (size_t i = 0; i < self->count; i++) {
        uint64_t own_ms = self->bots[i] ? bot_update(self->bots[i], now_ms) : rest_ms;
        rest_ms = MIN(rest_ms, own_ms);
    }
    return rest_ms;
}

size_t bot_group_sockets(const bot_group *self, pt_socket sockets[BOT_GROUP_MAX_SOCKETS])
{
    if (bot_group_is_crowd(self->count))
        return 0;
    for (size_t i = 0; i < self->count; i++)
        sockets[i] = self->bots[i] ? pt_player_socket(bot_player(self->bots[i])) : -1;
    return self->count;
}

bool bot_group_all_in(const bot_group *self, pt_player_status state)
{
    for (size_t i = self->count; i-- > 0;)
        if (!self->bots[i] || pt_player_state(bot_player(self->bots[i])) != state)
            return false;
    return true;
}

/* A bot that has lost its relay would only wait in vain. */
static bool any_closing(const bot_group *self)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->bots[i] && bot_status(self->bots[i]) != STATUS_UNREACHABLE &&
            pt_player_closing(bot_player(self->bots[i])))
            return true;
    return false;
}

void bot_group_leave(bot_group *self)
{
    uint64_t deadline_ms = pt_now_ms() + FAREWELL_MS;
    self->set_out = self->count;
    for (size_t i = 0; i < self->count; i++)
        if (self->bots[i])
            pt_player_leave(bot_player(self->bots[i]));
    while (any_closing(self) && pt_now_ms() < deadline_ms) {
        pt_socket sockets[BOT_GROUP_MAX_SOCKETS];
        uint64_t rest_ms = bot_group_update(self, pt_now_ms());
        if (any_closing(self))
            wait_for_sockets(sockets, bot_group_sockets(self, sockets), rest_ms);
    }
}
