/* What the gateway has learned of the game from its packets, kept in step with the agent. */
#ifndef GAME_TRACK_TRACKER_H
#define GAME_TRACK_TRACKER_H

#include "base/ratelimit.h"
#include "game/lang/decode.h"
#include "net/address.h"

enum { COUNTED_CHANNELS = 16, SLOT_BUCKETS = 4096 };

typedef struct traffic {
    uint64_t bytes[2]; /* out to the player, in from it */
} traffic;

/* One connection through the gateway. The gateway's own link is a seat with id 0. */
typedef struct tracked_peer {
    pt_id id;
    void *tunnel;
    bool established;
    uint64_t arrived_ms;
    char address[ADDRESS_SIZE];
    char *name;
    int64_t slot; /* -1 if unknown */
    datum *memory;
    struct tracked_record *records;
    size_t record_count;
    ratelimit events;
    traffic channels[COUNTED_CHANNELS + 1]; /* the last is for all higher ones */
    uint64_t results[PACKET_IMITATION + 1];
    uint64_t undeliverable, events_dropped;
    struct tracked_peer *prev, *next;
    struct tracked_peer *next_in_bucket;
} tracked_peer;

typedef struct tracker {
    const game_profile *profile;
    pt_agent *agent;
    uint64_t now_ms;
    tracked_peer *peers;                 /* the players */
    tracked_peer *own;                   /* NULL while the gateway has no link of its own */
    tracked_peer *by_slot[SLOT_BUCKETS]; /* the players that have one, by its remainder */
    struct tracked_record *records;
    pt_id last_record;
    const char *facts[PT_MAX_PAIRS]; /* the names of those that packets have set */
    struct heard {
        uint64_t hash, time_ms;
        pt_id peer;
    } recent_events[32];
    size_t next_recent;
} tracker;

/* Declares the profile's record types to the agent. */
bool tracker_open(tracker *self, const game_profile *profile, pt_agent *agent, pt_error *error);
void tracker_close(tracker *self);

tracked_peer *tracker_add_peer(tracker *self, pt_id id, void *tunnel, uint32_t connect_data);
/* Takes the peer and its records off the agent too. */
void tracker_remove_peer(tracker *self, tracked_peer *peer);
tracked_peer *tracker_find_peer(const tracker *self, pt_id id);
/* PT_NO_SLOT is none. */
void tracker_set_slot(tracker *self, tracked_peer *one, int64_t slot);
/* Of several, the first to have arrived. */
tracked_peer *tracker_find_in_slot(const tracker *self, uint64_t slot);
/* Appends its name, or "peer 7". */
void tracked_peer_append_name(buffer *out, const tracked_peer *one);
/* An event that a player's packets caused, and that a player could therefore flood. */
void tracker_event(tracker *self, tracked_peer *source, const char *kind, pt_id peer,
                   const char *text);

/* effects.c: carries out the effects of the packet that `read` has just decoded. */
void effects_apply(tracker *self, tracked_peer *source, bool from_player, const decoder *read)
    __attribute__((nonnull));
/* Copies each seat's counters into its peer's details. */
void tracker_publish_counters(const tracker *self);

#endif
