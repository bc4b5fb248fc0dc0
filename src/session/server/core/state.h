/* The state of a session, and what its files ask of one another. */
#ifndef SESSION_SERVER_CORE_STATE_H
#define SESSION_SERVER_CORE_STATE_H

#include <utlist.h>

#include "base/idmap.h"
#include "session/common/fields.h"
#include "session/common/labels_reasons.h"
#include "session/common/mods.h"
#include "session/common/outbox.h"
#include "session/common/record_messages.h"
#include "session/schema/schema.h"
#include "wire/noise.h"

enum { TOKEN_DIGEST_SIZE = 32, SLOTS_PER_WORD = 64, REPLICA_CACHE_SIZE = 6 };
enum { ENCODING_CACHE_SIZE = 64 };
enum { HASH_HISTORY = 64 }; /* versions of a record that a player's report can be checked against */

typedef struct server_peer server_peer;
typedef struct server_record server_record;

/* What one peer has of one record. It waits in at most one of the peer's queues, so a slow peer
 * costs one entry for each record and never a growing backlog. */
typedef struct replica {
    id_entry entry; /* the record's id */
    server_peer *peer;
    server_record *record; /* NULL once only the removal is left to send */
    uint64_t serial;       /* 0 until it has been sent whole */
    uint64_t hash_term;    /* of the copy's hash, as it was last sent whole */
    uint64_t acknowledged;
    uint64_t sent_ms;
    uint8_t mismatches;  /* in a row */
    bool listed;         /* while observers are being replaced */
    struct watch *watch; /* while an inquiry needs the record's past values */
    struct replica **queue, *prev, *next;
    struct replica *prev_sibling, *next_sibling; /* of the same record */
} replica;

/* The true copy of a record. */
struct server_record {
    id_entry entry;
    pt_record view;
    const record_type *type;
    server_peer *owner;
    replica *replicas; /* its observers */
    server_record *
        *audience; /* the list that it is in: everyone's, a party's, or NULL for neither */
    bool seen_by_all;
    bool observers_chosen;                  /* by the game, so parties leave it alone */
    bool values_changed, observers_changed; /* with either, it is in the session's `changed` */
    uint64_t write_sequence;                /* the highest from its owner */
    uint32_t hash;
    uint32_t *history;    /* earlier hashes, by version; NULL until it first changes */
    uint64_t *changed_at; /* the version in which each field last changed */
    server_record *prev_changed, *next_changed, *prev_owned, *next_owned, *prev_in_audience,
        *next_in_audience;
    pt_value values[];
};

typedef enum resync_stage {
    RESYNC_IDLE,
    RESYNC_ASKED,
    RESYNC_SENDING,
    RESYNC_CHECKING
} resync_stage;

/* How far a connection has got. */
typedef enum join_stage {
    REACHED_CONNECTED,
    REACHED_HELLO,
    REACHED_LOGIN,
    REACHED_GAME_CHECK,
    REACHED_ADMITTED
} join_stage;

typedef struct token_entry {
    id_entry entry;
    server_peer *peer; /* NULL unless it is in the session's `tokens` */
} token_entry;

/* A full ENet host does not answer at all, so saying "Full" takes connections of its own. */
enum { SPARE_CONNECTIONS = 64 };

/* A connection, from its first packet until it is swept away. */
struct server_peer {
    id_entry entry;
    link_conn *conn; /* NULL once it has been dropped */
    int32_t slot;    /* PT_NO_SLOT until it is admitted */
    join_stage reached;
    bool local; /* the session's own player, which is as alive as the session is */
    uint64_t opened_ms, heard_ms, heartbeat_ms;
    uint64_t resend_ms, measured_ms;
    pt_id unconfirmed; /* a record whose writes are confirmed at the peer's next turn, or 0 */
    replica *to_send_whole, *to_update, *in_flight;
    server_record *owned;
    uint64_t settings_version;                  /* that it has been sent */
    replica *replica_cache[REPLICA_CACHE_SIZE]; /* some of `replicas`, or NULL: the usual few need
                                                   no search */

    char address[LINK_ADDRESS_SIZE];
    char *name;                  /* as events show it */
    char *given_name;            /* NULL until its hello */
    struct handshake *handshake; /* NULL before its handshake, and after its welcome */
    struct {
        bool wants_slot, may_host;
        uint64_t slot;
        pt_id resumes;
        char *ticket;         /* until the game has seen it */
        uint64_t deadline_ms; /* of the login, then of the game's check */
    } join;
    struct account *account; /* NULL unless it has logged in */
    char resume_token[PT_TOKEN_SIZE];
    token_entry token_entry;
    pt_id own_record;
    uint64_t refused_requests;

    struct peer_exchange *exchange; /* its requests and streams; NULL until it has any */
    id_map replicas;
    uint64_t last_serial;

    uint64_t unchecked_until_ms; /* not 0 for a while after a report too old to check */
    bool compared;               /* at least one report could be checked */
    size_t diverged;             /* records */
    struct desync_diff *desync_diff;
    uint64_t auto_resync_ms; /* the earliest for another */
    struct {
        resync_stage stage;
        uint64_t number, hash, deadline_ms, room;
        size_t sent;              /* records */
        bool in_full_copy;        /* the player is inside a snapshot */
        bool failed;              /* the last snapshot did not mend the copy */
        struct resync_call *call; /* the admin's command that waits for it */
    } resync;

    pt_reason reason;
    char *close_text;   /* "" if it left by itself */
    const char *advice; /* in place of the reason's usual advice */
    server_peer *next_dropped;
};

typedef struct recent_event {
    int64_t wall_ms;
    const char *kind;
    pt_id peer;
    char *text;
} recent_event;

/* What a session knows of its advertisement on the LAN. */
typedef struct beacon {
    void (*poll)(pt_session *session);
    void (*close)(pt_session *session); /* frees it, and sets the session's to NULL */
    pt_socket socket;
} beacon;

typedef struct party_table {
    uint32_t size, above; /* a size of 0 is no parties, ever */
    bool formed;
    server_record **records; /* a list for each party */
    size_t count, last_assigned;
} party_table;

typedef struct send_schedule {
    uint32_t interval_ms;
    uint64_t begun_ms, credit;
    server_peer *first; /* of this update's peers; NULL is the first of all */
    size_t due;
} send_schedule;

/* A record's changes between two versions, as they were last encoded: its observers mostly need
 * the same ones, and have their turns together. */
typedef struct encoded_changes {
    pt_id record;
    uint64_t from, to;
    size_t size;
    uint8_t bytes[96];
} encoded_changes;

struct pt_session {
    const pt_schema *schema;
    transport *listener, *local; /* either may be NULL */
    label_set labels;
    mod_list mods;
    char map[PLAY_MAX_ID + 1], gamemode[PLAY_MAX_ID + 1];
    key_pair key;
    char key_text[PT_SESSION_KEY_SIZE];
    struct logins *logins; /* NULL unless it has them */
    bool has_host_token;
    uint8_t host_token[TOKEN_DIGEST_SIZE]; /* only its digest is kept */
    bool auto_resync;
    uint32_t max_peers, heartbeat_timeout_ms, pending_timeout_ms, admission_timeout_ms;
    pt_session_handlers handlers;
    void *user;
    pt_agent *agent;
    beacon *beacon;                   /* NULL unless it advertises */
    struct server_exchange *exchange; /* NULL until the game uses requests, streams or pacing */
    uint64_t now_ms, measured_ms;
    struct {
        uint64_t began_ms, ended_ms;
    } stall; /* the last long gap between updates; zeros if there has been none */
    bool stopping;
    bool in_use; /* a caller up the stack holds peers, so dropped ones must stay for now */

    id_map peers;
    server_peer **slots;
    uint64_t slots_taken[PT_MAX_PLAYERS / SLOTS_PER_WORD + 1];
    id_map tokens;
    party_table parties;
    send_schedule schedule;
    server_peer *dropped;
    size_t players;
    pt_id last_peer;

    id_map records;
    server_record *changed, *public_records;
    encoded_changes encoded[ENCODING_CACHE_SIZE]; /* by the record's id */
    pt_id last_record;
    struct saved_record *unclaimed; /* restored, and waiting for their owners */

    uint64_t room;
    pt_value settings[PT_MAX_SETTINGS], pending[PT_MAX_SETTINGS];
    uint64_t settings_version; /* raised when a setting or the room changes */

    recent_event events[PT_RECENT_EVENTS]; /* a ring */
    uint64_t event_count;
};

/* session.c */
/* Keeps dropped peers in place while handlers run. Give what it returns to session_release(). */
bool peer_lifecycle_hold(pt_session *session);
void peer_lifecycle_release(pt_session *session, bool was_held);
/* Stops and purges it, and lets go of its agent and handlers. It can then only finish closing. */
void session_shut_down(pt_session *session);

/* events.c: `kind` must be a literal. */
void events_emit(pt_session *session, const char *kind, const server_peer *peer, const char *format,
                 ...) PT_PRINTF(4, 5);
void events_emit_with(pt_session *session, const char *kind, const server_peer *peer,
                      const char *text, const pt_pair *details, size_t count);
void events_emit_join(pt_session *session, const server_peer *peer, bool resumed);
void events_emit_end(pt_session *session, const server_peer *peer);
void events_release(pt_session *session);

/* timeouts.c */
/* Moves the session's clock on, and tells of a stall if it has jumped. */
void timeouts_set_clock(pt_session *session, uint64_t now_ms);
/* How long nothing has come from the peer while the session was listening. */
uint64_t timeouts_silence_ms(const pt_session *session, const server_peer *peer);
/* True, with the words and the peer's advice, if the session's stall is why the peer has gone. */
bool timeouts_blame_stall(const pt_session *session, server_peer *peer, pt_error *why);
void timeouts_check(pt_session *session, server_peer *peer);
/* With the spare connections nearly gone, drops the oldest of those that have said nothing. */
void timeouts_evict_idle(pt_session *session);

/* members.c */
void peer_lifecycle_open(pt_session *session, link_conn *conn);
/* NULL unless the peer is admitted and still connected. */
server_peer *server_peer_find_player(const pt_session *session, pt_id id);
/* Tells the peer why, and closes its connection. The rest is left to members_sweep(). */
void server_peer_drop(pt_session *session, server_peer *peer, pt_reason reason, const char *format,
                      ...) PT_PRINTF(4, 5);
/* For a connection that the other end has closed, or that was lost. */
void peer_lifecycle_lost(pt_session *session, server_peer *peer, uint32_t code);
/* Sends a reliable outbox, and drops the peer if that fails. */
void server_peer_send(pt_session *session, server_peer *peer, outbox *box);
void server_peer_drop_all(pt_session *session, pt_reason reason);
void peer_lifecycle_sweep(pt_session *session);

/* greeting.c */
bool handshake_load_key(pt_session *session, const char *state_dir, pt_error *error);
/* For any message from a peer whose hello has not yet been read. */
void handshake_receive(pt_session *session, server_peer *peer, message *in);
void handshake_send_welcome(pt_session *session, server_peer *peer, const pt_writer *welcome);
void handshake_release(server_peer *peer);

/* admission.c */
void admission_set_host_token(pt_session *session, const char *token);
void admission_check_hello(pt_session *session, server_peer *peer, message *hello);
/* The steps that follow a login: the bans, the game's check and the seat. */
void admission_proceed(pt_session *session, server_peer *peer);
void admission_set_name(pt_session *session, server_peer *peer, const char *name);
/* Drops the peer, and returns false. `advice` is a literal, or NULL for the reason's own. */
bool server_peer_reject(pt_session *session, server_peer *peer, pt_reason reason,
                        const char *advice, const char *text);
void admission_wipe_ticket(server_peer *peer);

/* seating.c */
void slots_admit(pt_session *session, server_peer *peer, int32_t slot);
/* Gives `peer` all that `old` has, and drops `old`. */
void slots_resume(pt_session *session, server_peer *peer, server_peer *old);
/* For an admitted peer that has been dropped. */
void slots_vacate(pt_session *session, server_peer *peer);

/* seats.c */
/* NULL frees the slot. */
void slots_set(pt_session *session, int32_t slot, server_peer *peer);
/* `max_peers` if there is none. */
uint32_t slots_lowest_free(const pt_session *session, uint32_t least);
bool index_token(pt_session *session, server_peer *peer);
void unindex_token(pt_session *session, server_peer *peer);
const server_peer *slots_find_by_token(const pt_session *session, const char token[PT_TOKEN_SIZE]);

/* parties.c */
bool parties_open(pt_session *session, const pt_session_config *config);
/* The audience for a record whose type is seen by all. */
server_record **parties_choose(pt_session *session, int type, const server_peer *owner);
/* For a record whose audience is a party. */
void parties_replicate(pt_session *session, server_record *record);
/* For a peer that has just taken its slot. It forms the parties if they are now due. */
void parties_add_player(pt_session *session, server_peer *peer);
/* Merges them, if few enough players are left. */
void parties_merge_if_due(pt_session *session);

/* turns.c */
void send_schedule_begin(pt_session *session);
/* Visits this update's connected peers, and returns the one after them. Hold the session. */
server_peer *send_schedule_visit(pt_session *session, void (*visit)(pt_session *, server_peer *));
void send_schedule_remove(pt_session *session, const server_peer *peer);

/* saved.c */
/* Gives a new player the restored records that waited for it. */
void saved_records_claim(pt_session *session, server_peer *peer);
void saved_records_discard(pt_session *session, bool only_per_room);

/* requests.c */
void receive_packet(pt_session *session, server_peer *peer, const uint8_t *data, size_t size);

/* masters.c */
/* With an `id` of 0 it takes the next one. NULL if it cannot be made. */
server_record *server_record_add(pt_session *session, pt_id id, int type, server_peer *owner,
                                 const pt_value *values);
/* Finds any record, and is quickest for the first that the peer owns. */
server_record *server_record_find(const pt_session *session, const server_peer *peer, pt_id id);
bool server_record_write(pt_session *session, server_record *record, size_t field, pt_value value);
void server_record_set_owner(pt_session *session, server_record *record, server_peer *owner);
void server_record_remove(pt_session *session, server_record *record);
void record_set_audience(pt_session *session, server_record *record, server_record **audience);
void record_mark_observers_changed(pt_session *session, server_record *record);
/* False if that version is not in the history. */
bool server_record_hash_at(const server_record *record, uint64_t version, uint32_t *hash);
/* Gives each changed record its new version, and queues it for its observers. */
void server_record_commit_all(pt_session *session);

/* replicas.c */
/* Finds or makes it. If memory runs out the peer is dropped, and this gives NULL. */
replica *replica_ensure(pt_session *session, server_peer *peer, server_record *record);
replica *replica_find(const server_peer *peer, pt_id record);
/* Starts to load what serving the peer will need. In a crowd, none of it is in the cache. */
void replicas_prefetch(const server_peer *peer);
void replica_remove(replica *copy);
/* Moves it to the end of one of its peer's queues, or with NULL out of them all. */
void replica_queue(replica *copy, replica **queue);
void replica_mark_outdated(replica *copy);
void replica_acknowledge(server_peer *peer, record_head ack);
void replicas_release(pt_session *session, server_peer *peer);

/* delivery.c */
void delivery_confirm_writes(const server_record *record, outbox *box);
void delivery_update(pt_session *session, server_peer *peer);

/* rooms.c */
bool rooms_init(pt_session *session);
/* Room 0 is no room. */
void rooms_enter(pt_session *session, uint64_t room);
void rooms_publish(pt_session *session);

/* sync.c */
pt_sync server_peer_sync(const server_peer *peer);
void sync_check_report(pt_session *session, server_peer *peer, message *report);
/* Forgets a replica's mismatches. */
void replica_clear_mismatches(replica *copy);
/* At each of the peer's turns: ends what has run out of time, and starts an automatic resync. */
void sync_update(pt_session *session, server_peer *peer);

/* resync.c */
void resync_check_limits(pt_session *session, server_peer *peer);
/* These go before and after the whole records of one update. */
void resync_write_begin(server_peer *peer, outbox *box);
void resync_write_end(const pt_session *session, server_peer *peer, outbox *box);
void resync_check_hash(pt_session *session, server_peer *peer, message *answer);
/* Does nothing unless a resync is under way. */
void resync_finish(pt_session *session, server_peer *peer, pt_resync_result result);
const char *result_text(pt_resync_result result);

/* inquiry.c */
/* Starts to find out how the peer differs, on this record and any other that has mismatched. */
void desync_diff_start(pt_session *session, replica *trigger, uint64_t version);
/* For a watched replica: its record has a new version, or it is going. */
void desync_diff_save_version(const replica *copy);
void desync_diff_unwatch(replica *copy);
void desync_diff_on_fetched(pt_session *session, server_peer *peer, message *answer);
/* Reports and ends the peer's inquiry, if it is complete, out of time, or the peer has gone. */
void desync_diff_update(pt_session *session, server_peer *peer);

/* desync.c */
/* Fills in the words, and tells the console and the game. */
void desync_text_report(pt_session *session, server_peer *peer, pt_desync found);

#endif
