/* A console's mirror of a session: a few tables, which the session changes through model_apply().
 * Its text is valid UTF-8 from a stranger, and is not yet safe to show. */
#ifndef MIRROR_MIRROR_H
#define MIRROR_MIRROR_H

#include "base/idmap.h"
#include "wire/admin.h"
#include "wire/command_defs.h"
#include "wire/packet_sample.h"
#include "wire/pairs.h"
#include "wire/record_type.h"

enum {
    MODEL_HISTORY_SECONDS = 60,
    MODEL_FEED_SIZE = 2048, /* events, and as many packets; the oldest make way */
    MODEL_JOURNAL_SIZE = 32768,
    MODEL_MAX_BYTES = 768 << 20 /* a session that sends more is dropped */
};

/* Times are milliseconds since 1970 on the session's clock. */
typedef struct model_status {
    int64_t time_ms; /* 0 before the first status */
    uint64_t uptime_ms;
    char state[PT_MAX_NAME + 1];
    uint64_t players;
    uint64_t max_players; /* 0 if there is no known limit */
    uint64_t records;     /* in the session; the mirror has fewer until they are synced */
    double tick_ms, tick_budget_ms, in_bytes_per_s, out_bytes_per_s; /* negative if unknown */
    pairs facts;
} model_status;

typedef struct model_peer {
    id_entry entry;
    char *name;    /* NULL until known */
    char *address; /* NULL if unknown or withheld */
    char *transport;
    char *simulated; /* the trouble added to its link on purpose; NULL if none is */
    int32_t slot;
    pt_peer_state state;
    bool host;
    bool alerted; /* by the console itself */
    pt_sync sync;
    pt_link link;
    uint32_t silent_s; /* 0 unless the session has not heard it for some seconds */
    int64_t joined_ms;
    int64_t joined_uptime_ms; /* the session's uptime then; negative if it did not say */
    pairs details;
    float rtt_history[MODEL_HISTORY_SECONDS]; /* one a second, oldest first; negative if unknown */
    size_t cost;
} model_peer;

typedef struct model_cell {
    pt_value value;
    int64_t changed_ms; /* 0 if it has not changed since the record arrived */
} model_cell;

typedef struct model_record {
    id_entry entry;
    const record_type *type;
    pt_id owner;      /* 0 if none */
    bool seen_by_all; /* every player observes it, and `observers` is empty */
    bool alerted;     /* by the console itself */
    uint32_t observer_count;
    pt_id *observers;
    struct model_record *prev, *next; /* among the records of one owner */
    size_t cost;
    model_cell cells[]; /* one for each of the type's fields */
} model_record;

/* An event, or a packet whose text is its decoded fields. */
typedef struct model_event {
    pt_id id; /* the mirror's own, rising */
    int64_t time_ms;
    char *kind, *text;
    pt_id peer;
    pairs details;
    packet_sample *packet; /* NULL for an event, and for a gap among packets */
} model_event;

/* The latest events or packets. Their ids run from model_feed_first() to `last`. */
typedef struct model_feed {
    model_event *entries[MODEL_FEED_SIZE];
    pt_id last;
    pt_id restarted_at;   /* the gap before this run of the session, whose peer ids are new; or 0 */
    uint64_t last_number; /* the session's */
} model_feed;

/* A ban, an admin or an open invite. */
typedef struct model_entry {
    id_entry entry;
    pairs fields;
    size_t cost;
} model_entry;

typedef struct model model;

/* Is shown each message once it has changed the model. */
typedef struct model_tap {
    void (*see)(void *user, const model *changed, const message *in);
    void *user;
} model_tap;

struct model {
    uint64_t revision; /* rises with every change; pointers to rows last until it does */
    char session[PT_MAX_NAME + 1];
    uint64_t incarnation; /* 0 until a session has welcomed us */
    char admin[PT_MAX_NAME + 1];
    pt_role role;
    unsigned synced; /* TABLE_BIT of each table that has arrived whole */
    model_status status;

    record_type *types[PT_MAX_TYPES]; /* NULL where there is none */
    command_offer *commands;
    size_t command_count;
    setting_offer *settings;
    size_t setting_count;
    id_map peers;   /* of model_peer */
    id_map records; /* of model_record */
    model_feed events, packets;
    id_map bans, admins; /* of model_entry */

    /* The ids of the records that have lately changed, come or gone, so that a sorted list of them
     * can be mended rather than made again. Number n is at n % MODEL_JOURNAL_SIZE. */
    pt_id *journal; /* NULL, and counting nothing, until model_keep_journal() */
    uint64_t journal_count;

    id_map owners;
    size_t cost;
    model_tap tap;
};

/* NULL if memory runs out. */
model *model_create(void);
void model_destroy(model *self);

/* Takes one message from the session, and ignores types that it does not know. False if the
 * message is malformed or past a limit; the model is still sound. */
bool model_apply(model *self, message *in, pt_error *error);

/* False if memory runs out. */
bool model_keep_journal(model *self);

/* Adds an event of the console's own. */
void model_note(model *self, const char *kind, pt_id peer, const char *text);
/* Sets whether an alert marks a peer or a record. */
void model_mark(model *self, admin_table which, pt_id id, bool alerted);

/* These give NULL when there is none. */
const model_peer *model_find_peer(const model *self, pt_id id);
const model_record *model_find_record(const model *self, pt_id id);
const model_event *model_feed_find(const model_feed *feed, pt_id id);
const setting_offer *model_find_setting(const model *self, const char *name);
const command_offer *model_find_command(const model *self, const char *name);
/* The first record that a peer owns; follow `next` for the others. */
const model_record *model_owned(const model *self, pt_id owner);

/* How long a peer has been there, whatever the wall clock has done. Negative if unknown. */
int64_t model_stay_ms(const model *self, const model_peer *peer);

pt_id model_feed_first(const model_feed *feed);

#endif
