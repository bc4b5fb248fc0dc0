/* The peers, records and facts that have been learned from a game's packets, kept up to date in the
 * agent. It knows nothing of how the packets are obtained. */
#ifndef GAME_TRACK_TRACKER_H
#define GAME_TRACK_TRACKER_H

#include "base/ratelimit.h"
#include "game/lang/decode.h"
#include "net/address.h"
#include "wire/pairs.h"

enum { COUNTED_CHANNELS = 16, SLOT_BUCKETS = 4096 };

/* One connection to the game's server. peertop's own connection has id 0. */
typedef struct tracked_peer {
    pt_id id;
    void *connection;     /* for the caller; the tracker never uses it */
    const char *own_name; /* what events call peertop's own connection */
    bool established;
    uint64_t arrived_ms;
    char address[ADDRESS_SIZE];
    char *name;
    int64_t slot;  /* -1 if unknown */
    pairs details; /* those that `peer` steps have set */
    datum *memory;
    pairs shelved, shelved_labels; /* what only an earlier version of the profile remembered */
    struct tracked_record *records;
    size_t record_count;
    ratelimit events;
    /* By channel, the last being for all higher ones; then to the player, and from it. */
    uint64_t channel_bytes[COUNTED_CHANNELS + 1][2];
    uint64_t results[PACKET_IMITATION + 1];
    uint64_t undeliverable, events_dropped;
    uint64_t unshown; /* packets since the last that the Packets view got */
    struct tracked_peer *prev, *next;
    struct tracked_peer *next_in_bucket;
} tracked_peer;

typedef struct tracker {
    const game_profile *profile;
    pt_agent *agent;
    const char *stages[2]; /* what the Joins view calls a peer's stage, by `established` */
    uint64_t now_ms;
    tracked_peer *peers;                 /* the players */
    tracked_peer *own;                   /* peertop's own connection, or NULL */
    tracked_peer *by_slot[SLOT_BUCKETS]; /* hash chains of the players that have a slot */
    struct tracked_record *records;
    pt_id last_record;
    uint8_t type_numbers[PT_MAX_TYPES]; /* the agent's number for each of the profile's types */
    pt_value *settings; /* the game's own value for each of the profile's commands; may be NULL */
    const char *facts[PT_MAX_PAIRS]; /* the names of those that packets have set */
    struct recent_event {
        uint64_t hash, time_ms;
        pt_id peer;
    } recent_events[32];
    size_t next_recent;
} tracker;

/* Declares the profile's record types to the agent. */
bool tracker_open(tracker *self, const game_profile *profile, pt_agent *agent, pt_error *error);
void tracker_close(tracker *self);

tracked_peer *tracker_add_peer(tracker *self, pt_id id, void *connection, uint32_t connect_data);
/* Also removes the peer and its records from the agent. */
void tracker_remove_peer(tracker *self, tracked_peer *peer);
tracked_peer *tracker_find_peer(const tracker *self, pt_id id);
/* PT_NO_SLOT clears the slot. */
void tracker_set_slot(tracker *self, tracked_peer *peer, int64_t slot);
/* These store what has been learned about a peer, and tell the agent. A slot that is out of range
 * clears it. */
void tracker_report_name(const tracker *self, tracked_peer *peer, const char *name);
void tracker_report_slot(tracker *self, tracked_peer *peer, int64_t slot);
void tracker_report_detail(const tracker *self, tracked_peer *peer, const char *name,
                           pt_value value);
/* If several peers have the slot, returns the one that arrived first. */
tracked_peer *tracker_find_in_slot(const tracker *self, uint64_t slot);
/* Appends its name, or "peer 7". */
void tracked_peer_append_name(buffer *out, const tracked_peer *peer);
/* Raises an event that a connection's packets caused. It is rate-limited for each connection. */
void tracker_event(tracker *self, tracked_peer *source, const char *kind, pt_id peer,
                   const char *text);

/* A record is found by its type and the game's own key. This creates it if need be, and sets the
 * fields that have a value. Its owner changes only with `sets_owner`, and NULL is then no owner. */
void tracker_update_record(tracker *self, size_t type, const pt_value *key, const datum *fields,
                           bool sets_owner, tracked_peer *owner);
void tracker_delete_record(tracker *self, size_t type, const pt_value *key);
/* Removes the records of one type, or all of them if `type` is SIZE_MAX. Returns how many. */
size_t tracker_clear_records(tracker *self, size_t type);

/* Reports the value of the setting that is the profile's command number `index`. */
void tracker_report_setting(tracker *self, size_t index, const datum *given);

/* Copies each peer's counters into its details in the agent. */
void tracker_publish_counters(const tracker *self);

#endif
