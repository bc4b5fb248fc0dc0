/* The session's state for requests and streams, and what its two files ask of one another. */
#ifndef SESSION_SERVER_EXCHANGE_EXCHANGE_STATE_H
#define SESSION_SERVER_EXCHANGE_EXCHANGE_STATE_H

#include "session/common/exchange_protocol.h"
#include "session/common/pacer.h"
#include "session/common/rpc.h"
#include "session/server/core/state.h"

/* One player's part. It outlives the member until its requests have been completed. */
typedef struct channel {
    member *peer; /* NULL once that has been swept away */
    rpc_line line;
    unsigned wanted;                /* a bit for each snapshot stream */
    uint64_t taken[PT_MAX_STREAMS]; /* the last input of each stream */
    bool owes_acks;
    double input_lag_ms; /* as the player measures it */
    struct channel *prev, *next;
} channel;

typedef struct exchange {
    rpc_desk desk;
    pt_input_stream inputs[PT_MAX_STREAMS];
    pt_snapshot_stream snapshots[PT_MAX_STREAMS];
    size_t input_count, snapshot_count;
    pt_pace pace;
    pacer steps, frames;
    uint64_t shown_step; /* by the last snapshots; more of the same step would say nothing */
    bool started;
    uint64_t origin_ms, elapsed_ms;
    channel *channels;
} exchange;

/* NULL, with the reason, if it is too late to register anything. */
exchange *exchange_to_set_up(pt_session *session, pt_error *error);

void streams_take_want(const exchange *self, channel *from, message *in);
void streams_take_inputs(exchange *self, channel *from, message *in);
void streams_send(const exchange *self, channel *to);

#endif
