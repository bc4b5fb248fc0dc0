/* The session's state for requests and streams, and what its two files ask of one another. */
#ifndef SESSION_SERVER_EXCHANGE_EXCHANGE_STATE_H
#define SESSION_SERVER_EXCHANGE_EXCHANGE_STATE_H

#include "session/common/pacer.h"
#include "session/common/rpc.h"
#include "session/server/core/state.h"

/* One player's part. It outlives the member until its requests have been completed. */
typedef struct peer_exchange {
    server_peer *peer; /* NULL once that has been swept away */
    rpc_calls calls;
    unsigned wanted;                     /* a bit for each snapshot stream */
    uint64_t last_input[PT_MAX_STREAMS]; /* the last input of each stream */
    bool acks_due;
    double input_lag_ms; /* as the player measures it */
    struct peer_exchange *prev, *next;
} peer_exchange;

typedef struct server_exchange {
    rpc_registry registry;
    pt_input_stream inputs[PT_MAX_STREAMS];
    pt_snapshot_stream snapshots[PT_MAX_STREAMS];
    size_t input_count, snapshot_count;
    pt_pace pace;
    pacer steps, frames;
    uint64_t snapshot_step; /* by the last snapshots; more of the same step would say nothing */
    bool started;
    uint64_t origin_ms, elapsed_ms;
    peer_exchange *peers;
} server_exchange;

/* NULL, with the reason, if it is too late to register anything. */
server_exchange *exchange_state_for_setup(pt_session *session, pt_error *error);

/* Creates it on first use. NULL if memory runs out. */
server_exchange *exchange_state_get(pt_session *session);

#endif
