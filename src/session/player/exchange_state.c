#include "session/player/exchange_state.h"

#include <stdlib.h>

#include "base/util.h"
#include "session/player/state.h"

player_exchange *player_exchange_get(pt_player *player)
{
    player_exchange *self = player->exchange;
    if (!self && (self = player->exchange = calloc(1, sizeof *self))) {
        self->registry.inbound = PT_TO_PLAYER;
        self->calls.registry = &self->registry;
        self->input_lag_ms = PT_UNKNOWN;
        pacer_configure(&self->pace, NULL, NULL);
    }
    return self;
}

bool player_exchange_begin_setup(pt_player *player, pt_error *error)
{
    if (!check_not_null(player, error))
        return false;
    if (player->started)
        return fail(error,
                    "register methods and streams, and set the pace, before the first update");
    if (!player_exchange_get(player))
        return fail_memory(error);
    return true;
}
