#include "bot/bot_group.h"

#include <stdlib.h>

#include "app/wait.h"
#include "app/xalloc.h"
#include "os/socket.h"

enum {
    MAX_SLEEP_MS = 50,
    CROWD_TICK_MS = 2,
    STARTS_PER_MS = 2, /* each join is a handshake, and too many would overload the relay */
    MAX_STARTS = 128,  /* at once, after a stall */
    MAX_JOIN_WAIT_MS = 5000,
    SHUTDOWN_MS = 1000
};

bool bot_group_is_crowd(size_t count)
{
    return count > BOT_GROUP_MAX_SOCKETS;
}

bot_group bot_group_create(size_t count)
{
    socket_raise_limit();
    return (bot_group){.bots = xcalloc(count, sizeof(bot *)),
                       .count = count,
                       .due_ms = xcalloc(count, sizeof(uint64_t))};
}

void bot_group_destroy(bot_group *self)
{
    for (size_t i = 0; i < self->count; i++)
        bot_destroy(self->bots[i]);
    free(self->bots);
    free(self->due_ms);
    *self = (bot_group){0};
}

/* No bot moves until the last has joined, because moves would take CPU time from the handshakes. */
static bool is_still_joining(bot_group *self, uint64_t now_ms)
{
    self->began_ms = self->began_ms ? self->began_ms : now_ms;
    while (self->answered < self->count &&
           (!self->bots[self->answered] ||
            pt_player_state(bot_player(self->bots[self->answered])) != PT_PLAYER_CONNECTING))
        self->answered++;
    return self->answered < self->count && now_ms - self->began_ms < MAX_JOIN_WAIT_MS;
}

static uint64_t update_crowd(bot_group *self, uint64_t now_ms)
{
    uint64_t (*update)(bot *, uint64_t) = is_still_joining(self, now_ms) ? bot_poll : bot_update;
    size_t more = (size_t)MIN((now_ms - self->last_start_ms) * STARTS_PER_MS, MAX_STARTS);
    self->started = MIN(self->started + more, self->count);
    self->last_start_ms = now_ms;
    for (size_t i = 0; i < self->started; i++)
        if (now_ms >= self->due_ms[i] && self->bots[i])
            self->due_ms[i] = now_ms + update(self->bots[i], now_ms);
    return CROWD_TICK_MS - MIN(pt_now_ms() - now_ms, CROWD_TICK_MS);
}

uint64_t bot_group_update(bot_group *self, uint64_t now_ms)
{
    if (bot_group_is_crowd(self->count))
        return update_crowd(self, now_ms);
    uint64_t sleep_ms = MAX_SLEEP_MS;
    for (size_t i = 0; i < self->count; i++) {
        uint64_t own_ms = self->bots[i] ? bot_update(self->bots[i], now_ms) : sleep_ms;
        sleep_ms = MIN(sleep_ms, own_ms);
    }
    return sleep_ms;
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

/* A bot that has lost its relay is not waited for. */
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
    uint64_t deadline_ms = pt_now_ms() + SHUTDOWN_MS;
    self->started = self->count;
    for (size_t i = 0; i < self->count; i++)
        if (self->bots[i])
            pt_player_leave(bot_player(self->bots[i]));
    while (any_closing(self) && pt_now_ms() < deadline_ms) {
        pt_socket sockets[BOT_GROUP_MAX_SOCKETS];
        uint64_t sleep_ms = bot_group_update(self, pt_now_ms());
        if (any_closing(self))
            wait_for_sockets(sockets, bot_group_sockets(self, sockets), sleep_ms);
    }
}
