/* The state of a session, and what its files ask of one another. */
#ifndef SESSION_SERVER_H
#define SESSION_SERVER_H

#include <utlist.h>

#include "base/idmap.h"
#include "session/definitions.h"
#include "session/fields.h"
#include "session/outbox.h"
#include "session/terms.h"

enum { HASH_HISTORY = 64 }; /* versions of a record that a player's report can be checked against */

typedef struct member member;
typedef struct master master;

/* What one peer has of one record. It waits in at most one of the peer's queues, so a slow peer
 * costs one entry for each record and never a growing backlog. */
typedef struct replica {
    id_entry entry; /* the record's id */
    member *peer;
    master *record;  /* NULL once only the removal is left to send */
    uint64_t serial; /* 0 until it has been sent whole */
    uint64_t share;  /* of the copy's hash, as it was last sent whole */
    uint64_t acknowledged;
    uint64_t sent_ms;
    uint8_t mismatches; /* in a row */
    bool listed;        /* while observers are being replaced */
    struct replica **queue, *prev, *next;
    struct replica *prev_sibling, *next_sibling; /* of the same record */
} replica;

/* The true copy of a record. */
struct master {
    id_entry entry;
    pt_record view;
    const record_type *type;
    member *owner;
    replica *replicas; /* its observers */
    bool seen_by_all;
    bool values_changed, observers_changed; /* with either, it is in the session's `changed` */
    uint64_t write_sequence;                /* the highest from its owner */
    uint32_t hash;
    uint32_t *history;    /* earlier hashes, by version; NULL until it first changes */
    uint64_t *changed_at; /* the version in which each field last changed */
    master *prev_changed, *next_changed, *prev_owned, *next_owned, *prev_public, *next_public;
    pt_value values[];
};

typedef enum resync_stage {
    RESYNC_IDLE,
    RESYNC_ASKED,
    RESYNC_SENDING,
    RESYNC_CHECKING
} resync_stage;

/* A connection, from its first packet until it is swept away. */
struct member {
    id_entry entry;
    link_conn *conn; /* NULL once it has been dropped */
    char address[LINK_ADDRESS_SIZE];
    char *name;   /* as events show it */
    int32_t slot; /* PT_NO_SLOT until it is admitted */
    uint64_t opened_ms, heard_ms, heartbeat_ms;
    uint64_t resend_ms;
    uint64_t refused_requests;

    id_map replicas;
    replica *to_send_whole, *to_update, *in_flight;
    master *owned;
    uint64_t last_serial;
    uint64_t settings_edition; /* that it has been sent */

    bool compared;   /* at least one report could be checked */
    size_t diverged; /* records */
    struct {
        resync_stage stage;
        uint64_t number, hash, deadline_ms;
        bool unfinished;          /* the player is inside a snapshot */
        bool failed;              /* the last snapshot did not mend the copy */
        struct resync_call *call; /* the admin's command that waits for it */
    } resync;

    pt_reason reason;
    char *farewell;
    member *next_dropped;
};

struct pt_session {
    const pt_schema *schema;
    transport *listener;
    label_set labels;
    uint32_t max_peers, heartbeat_timeout_ms, pending_timeout_ms;
    pt_session_handlers handlers;
    void *user;
    pt_agent *agent;
    uint64_t now_ms, measured_ms;
    bool stopping;
    bool in_use; /* a caller up the stack holds peers, so dropped ones must stay for now */

    id_map peers;
    member **slots;
    member *dropped;
    size_t players;
    pt_id last_peer;

    id_map records;
    master *changed, *public_records;
    pt_id last_record;

    uint64_t room;
    pt_value settings[PT_MAX_SETTINGS], pending[PT_MAX_SETTINGS];
    uint64_t settings_edition; /* raised when a setting or the room changes */
};

/* session.c */
void session_event(pt_session *session, const char *kind, const member *peer, const char *format,
                   ...) PT_PRINTF(4, 5);

/* members.c */
void member_open(pt_session *session, link_conn *conn);
/* NULL unless the peer is admitted and still connected. */
member *member_playing(const pt_session *session, pt_id id);
/* Tells the peer why, and closes its connection. The rest is left to members_sweep(). */
void member_drop(pt_session *session, member *peer, pt_reason reason, const char *format, ...)
    PT_PRINTF(4, 5);
/* For a connection that the other end has closed, or that was lost. */
void member_lost(pt_session *session, member *peer, uint32_t code);
/* Sends a reliable outbox, and drops the peer if that fails. */
void member_send(pt_session *session, member *peer, outbox *box);
void member_check_timeouts(pt_session *session, member *peer);
void members_drop_all(pt_session *session, pt_reason reason);
void members_sweep(pt_session *session);

/* admission.c */
void admission_consider(pt_session *session, member *peer, message *hello);

/* requests.c */
void requests_receive(pt_session *session, member *peer, const uint8_t *data, size_t size);

/* masters.c */
void master_remove(pt_session *session, master *record);
void master_observers_changed(pt_session *session, master *record);
/* False if that version is not in the history. */
bool master_hash_at(const master *record, uint64_t version, uint32_t *hash);
/* Gives each changed record its new version, and queues it for its observers. */
void masters_commit(pt_session *session);

/* replicas.c */
/* Finds or makes it. If memory runs out the peer is dropped, and this gives NULL. */
replica *replica_ensure(pt_session *session, member *peer, master *record);
void replica_remove(replica *copy);
/* Moves it to the end of one of its peer's queues, or with NULL out of them all. */
void replica_queue(replica *copy, replica **queue);
void replica_outdate(replica *copy);
void replica_acknowledge(member *peer, message *ack);
void replicas_release(pt_session *session, member *peer);

/* delivery.c */
void delivery_update(pt_session *session, member *peer);

/* rooms.c */
bool rooms_begin(pt_session *session);
/* Back to no room. */
void rooms_end(pt_session *session);

/* sync.c */
pt_sync sync_of(const member *peer);
void sync_check_report(pt_session *session, member *peer, message *report);
/* Forgets a replica's mismatches. */
void sync_clear(replica *copy);
/* These go before and after the whole records of one update. */
void resync_write_begin(member *peer, outbox *box);
void resync_write_end(const pt_session *session, member *peer, outbox *box);
void resync_check_hash(pt_session *session, member *peer, message *answer);
/* Does nothing unless a resync is under way. */
void resync_finish(pt_session *session, member *peer, pt_resync_result result);
const char *resync_explain(pt_resync_result result);

#endif
