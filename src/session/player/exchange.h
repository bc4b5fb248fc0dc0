/* A player's state for requests and streams, and what its files ask of one another. */
#ifndef SESSION_PLAYER_EXCHANGE_H
#define SESSION_PLAYER_EXCHANGE_H

#include "session/common/exchange_protocol.h"
#include "session/common/pacer.h"
#include "session/common/rpc.h"
#include "session/player/server_clock.h"
#include "session/player/state.h"

typedef struct player_exchange {
    rpc_registry registry;
    rpc_calls calls;
    pt_pace pace;
    pacer steps;
    bool begun; /* it has been admitted, and has said which streams it has */
    uint64_t origin_ms;
    server_clock clock;
    struct input_queue *inputs[PT_MAX_STREAMS];
    struct snapshot_ring *snapshots[PT_MAX_STREAMS];
    size_t input_count, snapshot_count;
    double input_lag_ms; /* from sending an input to hearing that it was taken */
} player_exchange;

/* NULL, with the reason, if it is too late to register anything. */
player_exchange *player_exchange_for_setup(pt_player *player, pt_error *error);

void inputs_send(player_exchange *self, outbox *box, uint64_t now_ms);
void inputs_on_frame(player_exchange *self, message *frame, uint64_t now_ms);

void snapshots_write_want(const player_exchange *self, outbox *box);
void snapshots_on_frame(player_exchange *self, message *frame);
void snapshots_release(player_exchange *self);

#endif
