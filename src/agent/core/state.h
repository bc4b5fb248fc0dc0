/* The agent's state, and the types that are stored in it. */
#ifndef AGENT_CORE_STATE_H
#define AGENT_CORE_STATE_H

#include "agent/core/table.h"
#include "agent/store/disk_jobs.h"
#include "agent/store/session_dir.h"
#include "agent/store/store_admins.h"
#include "base/buffer.h"
#include "base/refusals.h"
#include "base/util.h"
#include "net/transport.h"
#include "wire/admin.h"
#include "wire/packet_sample.h"
#include "wire/pairs.h"

enum {
    MAX_HANDSHAKES = 32,
    DEPARTED_PEERS = 256,
    EVENT_RING = 1024,
    PACKET_RING = 512,
    REMEMBERED_CALLS = 512,
    BAN_BUCKETS = 8192
};

/* What has been said of a peer's coming and going, and what is still to be. */
typedef struct join_state {
    bool join_raised, end_raised; /* by the game or by the agent */
    bool name_pending;            /* its join was raised with no name */
    bool left, timed_out;
    bool link_ended; /* `timed_out` is settled */
    uint64_t name_deadline_ms, left_uptime_ms;
    pt_id kick_call; /* the last kick or ban of it */
    char *kicked_by;
    char *ban;                    /* what it is told, once a ban has caught it */
    struct peer_row *prev, *next; /* in the agent's `joins.waiting` */
} join_state;

typedef struct peer_row {
    row base;
    char *name, *address, *transport;
    int32_t slot;
    pt_peer_state state;
    bool host, was_host; /* the second only after it has left */
    pt_sync sync;
    pt_link link;
    int64_t joined_ms; /* by the wall clock, so not for durations */
    uint64_t joined_uptime_ms;
    pairs details;
    char *simulated; /* the trouble added to its link, in words; NULL if none is */
    join_state join;
    bool address_exempt;          /* it was in before a ban of someone else at its address */
    bool ban_checked;             /* checked against the bans */
    struct peer_row *prev, *next; /* in the agent's `ban_check_queue`; `prev` is NULL outside it */
    console_mask shown_by;
    uint32_t connect_id;
    struct _ENetPeer *enet; /* NULL unless it is a peer of a watched host */
    uint32_t silent_s;      /* 0 unless it has gone unheard for LINK_SILENT_MS */
} peer_row;

typedef enum ban_key { BAN_BY_ADDRESS, BAN_BY_ACCOUNT, BAN_KEYS } ban_key;

/* An event or a packet. */
typedef struct ring_entry {
    int64_t time_ms;
    char *kind, *text;
    pt_id peer;
    pairs details;
    packet_sample *packet; /* NULL for an event */
} ring_entry;

/* A ring of the latest entries, which are numbered from 1. */
typedef struct event_ring {
    ring_entry *entries;
    size_t capacity;
    uint64_t count; /* ever added */
} event_ring;

/* A command that is running, or one that is remembered for a console that lost its answer. */
typedef struct call {
    pt_id id; /* 0 in a place never used */
    uint8_t key[KEY_SIZE];
    uint8_t client_id[ADMIN_CLIENT_ID_SIZE];
    uint64_t request;
    char admin[PT_MAX_NAME + 1];
    char *line; /* the command, as the Events view shows it */
    pt_id peer;
    char *target;  /* that peer, in words */
    char *preface; /* for its result */
    char from[LINK_ADDRESS_SIZE];
    uint64_t deadline_ms;
    bool ended;
    bool answered; /* its result has been sent, which waits for the audit log */
    outcome result;
    char *text;
} call;

typedef struct refusal_count {
    char admin[PT_MAX_NAME + 1]; /* "" for strangers */
    uint64_t count, since_ms;
} refusal_count;

/* The sum of one figure over the peers that have it. Whole numbers leave no error behind them. */
typedef struct running_sum {
    uint64_t thousandths;
    size_t terms;
} running_sum;

struct pt_agent {
    char session[PT_MAX_NAME + 1];
    uint64_t incarnation;
    log_sink log;
    refusal_set refused_calls;
    session_dir session_dir;
    store files; /* the clerk's, once there is one */
    disk_jobs *disk_jobs;
    uint64_t last_ticket;
    bool recheck_admins; /* a revoked console has been sent its last result */
    size_t redemptions;  /* with the clerk now */
    struct {
        refusal_count refusals[MAX_ADMINS + 1];
        size_t windows; /* of those, in use */
        uint64_t lost;
    } audit;
    bool closing;
    transport *listener;
    uint64_t now_ms, started_us;

    char *state;
    pairs facts;
    uint32_t max_peers;
    struct {
        double sum_ms, mean_ms, budget_ms;
        unsigned count;
        uint64_t since_ms;
    } tick;
    struct {
        size_t players;
        running_sum in, out;
    } totals;

    table tables[TABLE_COUNT]; /* those of the status and the feeds hold no rows */
    const struct type_row *types[PT_MAX_TYPES];
    pt_id last_peer;
    peer_row *ban_check_queue;         /* to be checked against the bans at the next update */
    peer_row departed[DEPARTED_PEERS]; /* who left; unused places have id 0 */
    size_t departed_count;
    struct {
        peer_row *waiting;        /* whose join or name may need an event */
        size_t leavers_announced; /* of `departed_count` */
        bool game_raises_joins, game_raises_leaves, game_gives_details;
    } joins;
    uint64_t next_expiry_ms;
    int64_t first_ban_expiry_ms; /* no ban ends sooner */
    struct stored_row *ban_index[BAN_KEYS][BAN_BUCKETS];
    struct watched_host *watched;
    size_t watched_count;
    pt_simulate_fn simulate;
    void *simulate_user;

    event_ring events, packets;
    ring_entry ring_space[EVENT_RING + PACKET_RING];

    struct console *consoles[MAX_CONSOLES + MAX_HANDSHAKES]; /* oldest first */
    size_t console_count;
    size_t first_served;

    call calls[REMEMBERED_CALLS];
    pt_id last_call;
    size_t open_calls;
    bool calls_forgotten;

    uint8_t incoming[NOISE_MAX_MESSAGE];
    uint8_t outgoing[ADMIN_MAX_FRAME];
};

static inline bool sees_addresses(pt_role role)
{
    return role >= PT_ROLE_MODERATOR;
}

/* The `except` to give pairs_write(). */
static inline const char *name_withheld_from(pt_role role)
{
    return sees_addresses(role) ? NULL : "address";
}

#endif
