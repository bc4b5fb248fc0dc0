/* A player's state for requests, streams and fixed-rate steps. */
#ifndef SESSION_PLAYER_EXCHANGE_STATE_H
#define SESSION_PLAYER_EXCHANGE_STATE_H

#include "session/common/pacer.h"
#include "session/common/rpc.h"
#include "session/player/server_clock.h"

typedef struct player_exchange {
    rpc_registry registry;
    rpc_calls calls;
    pt_pace pace;
    pacer steps;
    bool begun; /* it has been admitted, and has sent its list of streams */
    uint64_t origin_ms;
    server_clock clock;
    struct input_queue *inputs[PT_MAX_STREAMS];
    struct snapshot_ring *snapshots[PT_MAX_STREAMS];
    size_t input_count, snapshot_count;
    double input_lag_ms; /* from sending an input to its acknowledgement */
} player_exchange;

/* Creates it on first use. NULL if memory runs out. */
player_exchange *player_exchange_get(pt_player *player);
/* Creates it for a call that registers something. Fails after the first update. */
bool player_exchange_begin_setup(pt_player *player, pt_error *error);

#endif
