/* The agent's own state, shared by the files of this folder. */
#ifndef AGENT_CORE_STATE_H
#define AGENT_CORE_STATE_H

#include "agent/core/table.h"
#include "agent/store/disk_jobs.h"
#include "agent/store/session_dir.h"
#include "base/buffer.h"
#include "base/log.h"
#include "base/refusals.h"
#include "base/util.h"
#include "net/enet/host_monitor.h"
#include "net/noise_conn.h"
#include "wire/admin.h"
#include "wire/command_defs.h"
#include "wire/packet_sample.h"
#include "wire/pairs.h"
#include "wire/record_type.h"
#include "wire/usage.h"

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
    enet_uint32 connect_id;
    ENetPeer *enet;    /* NULL unless it is a peer of a watched host */
    uint32_t silent_s; /* 0 unless it has gone unheard for LINK_SILENT_MS */
} peer_row;

/* Its id is its number plus one. */
typedef struct type_row {
    row base;
    record_type type;
} type_row;

typedef struct record_row {
    row base;
    const type_row *of;
    pt_id owner;
    bool seen_by_all;
    uint32_t observer_count;
    uint32_t *observers;
    pt_value values[];
} record_row;

typedef enum ban_key { BAN_BY_ADDRESS, BAN_BY_ACCOUNT, BAN_KEYS } ban_key;

/* A ban, an admin or an open invite. */
typedef struct stored_row {
    row base;
    pairs fields;
    int64_t expires_ms; /* 0 for never */
    struct {
        struct stored_row *next, **from;
    } chains[BAN_KEYS]; /* a ban's places in the index */
} stored_row;

typedef struct command_row {
    row base;
    command_def def;
    command_usage usage;
    pt_handler run;
    void *user;
} command_row;

typedef struct setting_row {
    row base;
    setting_def def;
    pt_handler change;
    const int *variable; /* the game's, if it gave one */
    void *user;
} setting_row;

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

/* The rows of one table that a console has on screen. */
typedef struct visible_rows {
    pt_id ids[ADMIN_MAX_FOCUS];
    size_t count;
    size_t next; /* to be sent */
    uint64_t next_round_ms;
} visible_rows;

/* One admin link, from its first packet on. */
typedef struct console {
    noise_conn secure;
    console_mask bit; /* 0 until it is admitted */
    uint64_t opened_ms;
    uint64_t redeeming; /* the ticket of its invite, while the clerk has that */
    bool broken;        /* to be closed at the end of this update */
    admin_close close_code;

    char admin[PT_MAX_NAME + 1];
    pt_role role;
    uint8_t client_id[ADMIN_CLIENT_ID_SIZE];
    uint64_t last_request;
    /* What a command changed follows its result, and so do the refusals of later commands. They
     * wait while the result waits for the audit log. */
    uint64_t held_until_ms;
    buffer held_refusals; /* their request numbers */
    double command_credit;
    uint64_t credit_ms;

    uint64_t sent_bytes, acknowledged_bytes;
    uint32_t refresh_ms;
    uint64_t next_status_ms;
    cursor cursors[TABLE_COUNT];
    uint64_t events_seen, packets_seen;
    visible_rows visible_peers, visible_records;
} console;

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
    size_t redemptions; /* with the clerk now */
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
    const type_row *types[PT_MAX_TYPES];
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
    stored_row *ban_index[BAN_KEYS][BAN_BUCKETS];
    struct watched_host *watched;
    size_t watched_count;
    pt_simulate_fn simulate;
    void *simulate_user;

    event_ring events, packets;
    ring_entry ring_space[EVENT_RING + PACKET_RING];

    console *consoles[MAX_CONSOLES + MAX_HANDSHAKES]; /* oldest first */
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

/* Writes one row as one message, leaving out what the role may not see. */
typedef void (*row_writer)(pt_writer *out, const void *member, pt_role role);

/* refuse.c */
/* In a public function, `return refuse(agent, format, ...)` logs why, once, and returns false.
 * It takes a NULL agent, and then logs nothing. */
#define refuse(agent, ...) refuse_in(agent, __func__, __VA_ARGS__)
#define refuse_in(...) (refusal_log(__VA_ARGS__), failure())
void refusal_log(pt_agent *agent, const char *function, const char *format, ...) PT_PRINTF(3, 4);
/* The peer that a public function was given. NULL, after refusing the call, if there is none or
 * the agent is NULL. */
#define require_peer(agent, id) require_peer_in(agent, __func__, id)
peer_row *require_peer_in(pt_agent *agent, const char *function, pt_id id);
/* These refuse a call because a field would not take a value, because a list of pairs would not
 * take another, or for `why`, which is also copied to the caller's `error`. */
bool refuse_value_in(pt_agent *agent, const char *function, const pt_field *field, pt_value value);
bool refuse_pair_in(pt_agent *agent, const char *function, const pairs *list, const char *name);
bool refuse_error_in(pt_agent *agent, const char *function, const pt_error *why, pt_error *error);

/* status.c */
uint64_t status_uptime_ms(const pt_agent *agent);
void status_write(pt_writer *out, const pt_agent *agent, pt_role role);
void status_update(pt_agent *agent);
/* Takes a peer out of the totals before its state or link changes, and puts it back after. */
void status_exclude(pt_agent *agent, const peer_row *peer);
void status_include(pt_agent *agent, const peer_row *peer);

/* peers.c */
static inline peer_row *peer_find(const pt_agent *agent, pt_id id)
{
    return table_find(&agent->tables[TABLE_PEERS], id);
}
/* Always true. */
void peer_store_silence(pt_agent *agent, peer_row *peer, uint32_t silence_ms);
bool peer_store_link(pt_agent *agent, peer_row *peer, const pt_link *link);
void peer_write(pt_writer *out, const void *member, pt_role role);
void peer_release(void *member);

/* watch.c */
void watch_measure(pt_agent *agent);
/* If ENet has ended the peer's connection, notes whether that was a timeout. */
void watch_note_end(const pt_agent *agent, peer_row *peer);
void watch_release(pt_agent *agent);
/* Of the host of a peer that has `enet`. */
host_monitor *watch_monitor(const pt_agent *agent, const peer_row *peer);
/* Parts a peer from its ENet peer, if it has one. Takes NULL. */
void watch_detach(pt_agent *agent, peer_row *peer);

/* peer_names.c */
/* Finds the one peer that a PEER argument names, or says why there is not one. */
const peer_row *peer_resolve(const pt_agent *agent, const char *text, pt_error *error);
/* False, with the ways to say either, if a command's PEER and the words after it spell the name of
 * a peer other than `first`, which may be NULL. `least` is how many arguments the command needs. */
bool peer_check_name_ends(const pt_agent *agent, const words *line, size_t least,
                          const peer_row *first, pt_error *error);
/* Case matters in it only if some peer, here or lately, is named exactly so. */
peer_ref peer_ref_among(const pt_agent *agent, const char *text);
/* Appends "Mika (id:7)". */
void peer_describe(buffer *out, const peer_row *peer);

/* recent.c */
/* Takes over what the row holds. */
void departed_add(pt_agent *agent, const peer_row *leaver);
void departed_release(pt_agent *agent);
peer_row *peer_present_or_departed(pt_agent *agent, pt_id id);
/* As peer_resolve(), among those who left lately too. */
const peer_row *departed_resolve(const pt_agent *agent, const char *text, pt_error *error);

/* joins.c */
/* Has the next update look at a peer that is new, or whose state or name is. */
void joins_queue(pt_agent *agent, peer_row *peer);
/* Call it just before departed_add(). */
void joins_note_leaving(pt_agent *agent, peer_row *leaver);
/* If the game's event is a join or a leave, it stands in for the agent's, and gets its details. */
void joins_note_game_event(pt_agent *agent, ring_entry *event);
void joins_announce_arrivals(pt_agent *agent);
void joins_announce_leavers(pt_agent *agent);

/* ledger.c */
/* Copies the listed members of a stored object. NULL if the id is taken or memory runs out. */
stored_row *stored_row_add(table *rows, pt_id id, const json_t *item, const char *members);
/* "" if it has none. */
const char *stored_row_text(const stored_row *entry, const char *name);
void stored_row_remove(table *rows, stored_row *entry);
/* Returns when the next one will expire, or INT64_MAX. */
int64_t stored_rows_expire(table *rows, int64_t wall_ms);
void stored_row_release(void *member);
void ban_write(pt_writer *out, const void *member, pt_role role);
void admin_write(pt_writer *out, const void *member, pt_role role);

/* access.c */
bool admins_open(pt_agent *agent, pt_error *error);
/* NULL for a stranger. */
const stored_row *admins_find(const pt_agent *agent, const uint8_t key[KEY_SIZE]);
void admins_replace(pt_agent *agent, const json_t *admin_list);
/* Closes the links of those who are no longer what they came in as. */
void admins_enforce(pt_agent *agent);

/* bans.c */
bool bans_open(pt_agent *agent, pt_error *error);
void bans_enforce(pt_agent *agent);
void bans_expire(pt_agent *agent);
/* The host, if a ban of this peer would remove it or is a ban of its own earlier visit; or NULL. */
const peer_row *bans_affected_host(const pt_agent *agent, const peer_row *named);
/* Has the next update look at the peer, or no longer. */
void peer_queue_ban_check(pt_agent *agent, peer_row *peer);
void peer_cancel_ban_check(pt_agent *agent, peer_row *peer);

/* ban_index.c */
void ban_index_add(pt_agent *agent, stored_row *ban);
/* Does nothing to a row that is not in the index. */
void ban_index_remove(stored_row *ban);
/* The ban that will last longest on the address or the account, or NULL. Either may be "". */
const stored_row *ban_index_find(const pt_agent *agent, const char *address, const char *account);

/* audit.c */
typedef struct audit_entry {
    const char *admin; /* NULL for a stranger */
    const uint8_t *key;
    const char *from, *what, *target, *text;
    pt_id peer;
    outcome result;
} audit_entry;

void audit(pt_agent *agent, const audit_entry *what);
/* Writes out the counts of refusals whose minute has passed; when closing, all. */
void audit_update(pt_agent *agent, bool closing);

/* admission.c */
/* Takes a handshake message's payload. */
void console_handshake_read(pt_agent *agent, console *client, pt_reader *payload);
/* Tells it why, and closes it. */
void console_deny(pt_agent *agent, console *client, const char *text);

/* simulate.c */
/* Declares the command, unless there is one already. */
bool simulate_add_command(pt_agent *agent);

/* records.c */
void type_row_write(pt_writer *out, const void *member, pt_role role);
void type_row_release(void *member);
void record_write(pt_writer *out, const void *member, pt_role role);
void record_release(void *member);

/* feeds.c */
void event_rings_init(pt_agent *agent);
/* Adds an event of the agent's own, and logs it. The caller may add details. */
ring_entry *event_add(pt_agent *agent, const char *kind, pt_id peer, const char *text);
void event_ring_write(pt_writer *out, const event_ring *ring, uint64_t number, pt_role role);
void event_rings_release(pt_agent *agent);

/* commands.c */
void command_write(pt_writer *out, const void *member, pt_role role);
void command_release(void *member);
const command_row *command_find(const pt_agent *agent, const char *name);

/* settings.c */
void setting_write(pt_writer *out, const void *member, pt_role role);
void setting_release(void *member);
setting_row *setting_find(const pt_agent *agent, const char *name);
void settings_read_variables(pt_agent *agent);

/* calls.c */
/* NULL, after answering the console, if the request must not run. */
call *call_begin(pt_agent *agent, console *from, uint64_t request);
void call_end(pt_agent *agent, call *ending, outcome result, const char *text);
/* These five are for the agent's own commands. */
void call_refuse_usage(const pt_call *made, const char *text);
void call_warn(pt_agent *agent, pt_id id, const char *text);
/* Takes the text, which goes before the result's. */
void call_preface(pt_agent *agent, pt_id id, char *text);
/* Takes the text, which only the audit log gets. */
void call_set_target(pt_agent *agent, pt_id id, char *text);
/* Makes the call's id the chore's ticket, and fails the call if the clerk will not take that. */
void call_submit_job(const pt_call *made, disk_job wanted);
void call_recall(pt_agent *agent, console *from, message *in);
void calls_expire(pt_agent *agent);
void calls_release(pt_agent *agent);

/* dispatch.c */
void dispatch_run(pt_agent *agent, console *from, message *in);

/* consoles.c */
void consoles_poll(pt_agent *agent);
/* Closes the links that are broken or too slow to shake hands. */
void consoles_sweep(pt_agent *agent);
void console_break(console *client, admin_close code);
/* Sends a frame now, whatever the window says. */
void console_send(console *to, const pt_writer *frame);

/* focus.c */
void visible_rows_read(pt_agent *agent, console *client, message *in);
void visible_rows_clear(pt_agent *agent, console *client);

/* publish.c */
void publish_subscribe(pt_agent *agent, console *to, unsigned tables);
/* Lets every console's next refresh come at once. */
void consoles_refresh_now(pt_agent *agent);
void publish(pt_agent *agent);

#endif
