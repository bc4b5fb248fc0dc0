/* The server's side of a game session: it admits players, holds the one true copy of every record
 * and setting, keeps the players' copies up to date, and finds out when one has gone wrong.
 *
 * Call pt_session_update() once a tick. Use a session from one thread at a time. Handlers run on
 * that thread, and may call anything here but update, receive and destroy. The session copies what
 * it is given, except the schema. Link libpeertop-session, then libpeertop. */
#ifndef PEERTOP_SESSION_H
#define PEERTOP_SESSION_H

#include "agent.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PT_HOST_SLOT = 0, PT_MAX_PLAYERS = 4095 };

/* Why a connection ended. These numbers travel on the wire. */
typedef enum pt_reason {
    PT_REASON_FULL = 1,
    PT_REASON_VERSION_MISMATCH,
    PT_REASON_DEFINITIONS_MISMATCH,
    PT_REASON_ADMISSION_REJECTED,
    PT_REASON_TIMEOUT,
    PT_REASON_KICKED,
    PT_REASON_REPLACED,
    PT_REASON_TRANSPORT_ERROR,
    PT_REASON_HOST_LEFT,
    PT_REASON_STOPPING
} pt_reason;

/* "Full", "VersionMismatch" and so on. */
PT_API const char *pt_reason_name(pt_reason reason);

/* ---- The schema: what both sides must agree on ---- */

/* Finish it before it is used. Any number of sessions and players may then share it. */
typedef struct pt_schema pt_schema;

typedef struct pt_schema_type {
    const char *name;
    const pt_field *fields;
    size_t count;
    bool per_room; /* its records go when the room ends */
} pt_schema_type;

typedef struct pt_schema_setting {
    pt_field field;
    pt_value initial;
    const char *help;
    bool per_room; /* a change made during a room waits for the next one */
} pt_schema_setting;

/* NULL if memory runs out. */
PT_API pt_schema *pt_schema_create(void);
PT_API void pt_schema_destroy(pt_schema *schema);
/* Each returns the new type's or setting's number, counted from 0, or -1. */
PT_API int pt_schema_add_type(pt_schema *schema, const pt_schema_type *type, pt_error *error);
PT_API int pt_schema_add_setting(pt_schema *schema, const pt_schema_setting *setting,
                                 pt_error *error);

/* A view of a record, valid until that record is removed. Ids are never reused. */
typedef struct pt_record {
    pt_id id;
    int type;
    pt_id owner; /* a peer, or 0 for the session itself */
    uint64_t version;
    const pt_value *values; /* one for each field */
} pt_record;

/* What a player's copy of the game is. Each label must match the session's; NULL is "". */
typedef struct pt_labels {
    const char *build;
    const char *content;
    const char *mod;
} pt_labels;

/* Something that a player does, for the game's rules to judge. The game gives it its meaning. */
typedef struct pt_action {
    uint32_t kind;
    pt_id target;
    pt_value value;
} pt_action;

/* ---- Life cycle ---- */

typedef struct pt_session pt_session;

typedef enum pt_request_kind {
    PT_REQUEST_CREATE,
    PT_REQUEST_WRITE,
    PT_REQUEST_REMOVE
} pt_request_kind;

/* A player's request that the session would grant: the host creates, and an owner writes or
 * removes. */
typedef struct pt_request {
    pt_request_kind kind;
    pt_id peer;
    int type;
    const pt_record *record; /* NULL for a creation */
    size_t field;            /* of a write */
    pt_value *values;        /* every field of a creation, or the one value of a write */
} pt_request;

typedef enum pt_resync_result {
    PT_RESYNC_CONVERGED,
    PT_RESYNC_DIFFERS, /* the copy was still wrong after the snapshot */
    PT_RESYNC_DEADLINE,
    PT_RESYNC_PEER_LEFT
} pt_resync_result;

/* The game's rules. Any may be NULL. */
typedef struct pt_session_handlers {
    void (*joined)(void *user, pt_id peer, int32_t slot);
    /* The peer's records are removed when this returns. */
    void (*left)(void *user, pt_id peer, pt_reason reason);
    /* False refuses the request. It may adjust `values`, but must not change the session. */
    bool (*allow)(void *user, const pt_request *request);
    void (*action)(void *user, pt_id peer, const pt_action *action);
    void (*resynced)(void *user, pt_id peer, pt_resync_result result);
    /* What a console would show under Events. It must not change the session. The text holds
     * players' names as they sent them. */
    void (*event)(void *user, const char *kind, pt_id peer, const char *text);
} pt_session_handlers;

typedef struct pt_session_config {
    const pt_schema *schema; /* must outlive the session */
    const char *address;     /* HOST:PORT to listen on; port 0 is any */
    pt_labels labels;
    uint32_t max_peers;            /* the host included */
    uint32_t heartbeat_timeout_ms; /* how long either side may be silent */
    uint32_t pending_timeout_ms;   /* how long a connection may take to introduce itself */
    pt_session_handlers handlers;
    void *user;
} pt_session_config;

PT_API pt_session_config pt_session_defaults(void);
PT_API pt_session *pt_session_create(const pt_session_config *config, pt_error *error);
/* Receives, then sends what has changed. It never waits. `now_ms` is any monotonic clock. */
PT_API void pt_session_update(pt_session *session, uint64_t now_ms);
/* Only receives. Calling it between ticks, when a socket is readable, keeps the length of a tick
 * out of the players' round trips. */
PT_API void pt_session_receive(pt_session *session, uint64_t now_ms);
/* Closes every connection with Stopping, and refuses new ones. To be sure that the players hear of
 * it, go on updating while pt_session_closing() is true. */
PT_API void pt_session_stop(pt_session *session);
PT_API bool pt_session_closing(const pt_session *session);
/* Stops the session first, if need be. */
PT_API void pt_session_destroy(pt_session *session);
PT_API const char *pt_session_address(const pt_session *session);
/* Stores up to `capacity` sockets to sleep on, and returns how many. */
PT_API size_t pt_session_sockets(const pt_session *session, pt_socket *sockets, size_t capacity);

/* Shows the session to consoles: peers, records, settings, the room and events, under the session's
 * own ids, with the commands `kick` and `resync`. Call it once, before the first update, with an
 * agent that has no peers or record types. Keep updating the agent yourself. Destroy the session
 * first, and do not update the agent after that. */
PT_API bool pt_session_attach_agent(pt_session *session, pt_agent *agent, pt_error *error);

/* ---- Peers ---- */

/* Admitted ones only. */
PT_API size_t pt_session_players(const pt_session *session);
/* The peer in slot 0, or 0. When it leaves, the others are closed with HostLeft. */
PT_API pt_id pt_session_host(const pt_session *session);
/* The player is shown `text`. False if there is no such peer. */
PT_API bool pt_session_kick(pt_session *session, pt_id peer, const char *text);
PT_API pt_sync pt_session_sync(const pt_session *session, pt_id peer);
/* Sends the peer all that it observes, then checks its copy. `resynced` gets the one result. */
PT_API bool pt_session_resync(pt_session *session, pt_id peer, pt_error *error);

/* ---- Records ---- */

/* `owner` is a player or 0. NULL `values` are zeros. Everyone observes it. Returns its id, or 0. */
PT_API pt_id pt_session_add_record(pt_session *session, int type, pt_id owner,
                                   const pt_value *values);
PT_API const pt_record *pt_session_record(const pt_session *session, pt_id record);
/* The changes of one tick make one new version. False if the value does not fit the field. */
PT_API bool pt_session_write(pt_session *session, pt_id record, size_t field, pt_value value);
/* Only these players, and the owner, are sent the record. NULL goes back to everyone. */
PT_API bool pt_session_set_observers(pt_session *session, pt_id record, const pt_id *peers,
                                     size_t count);
PT_API bool pt_session_remove_record(pt_session *session, pt_id record);

/* ---- Rooms and settings ---- */

/* Counted from 1. It is 0 before the first room, and again once the host has left. */
PT_API uint64_t pt_session_room(const pt_session *session);
PT_API void pt_session_next_room(pt_session *session);

/* The value in force, and the one that waits for the next room or pt_none(). */
PT_API pt_value pt_session_setting(const pt_session *session, int setting);
PT_API pt_value pt_session_pending(const pt_session *session, int setting);
PT_API bool pt_session_change_setting(pt_session *session, int setting, pt_value value);

#ifdef __cplusplus
}
#endif
#endif
