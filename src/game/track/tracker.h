/* What the gateway has learned of the game from its packets, kept in step with the agent. */
#ifndef GAME_TRACK_TRACKER_H
#define GAME_TRACK_TRACKER_H

#include "base/ratelimit.h"
#include "game/lang/decode.h"
#include "gateway/proxy/forwarder.h"

enum { COUNTED_CHANNELS = 16, SLOT_BUCKETS = 4096 };

typedef struct traffic {
    uint64_t bytes[2]; /* out to the player, in from it */
} traffic;

/* One connection through the gateway. The gateway's own link is a seat with id 0. */
typedef struct seat {
    pt_id id;
    tunnel *way;
    bool established;
    uint64_t arrived_ms;
    char address[ADDRESS_SIZE];
    char *name;
    int64_t slot; /* -1 if unknown */
    datum *memory;
    struct tracked *records;
    size_t record_count;
    ratelimit events;
    traffic channels[COUNTED_CHANNELS + 1]; /* the last is for all higher ones */
    uint64_t verdicts[PACKET_IMITATION + 1];
    uint64_t undeliverable, events_dropped;
    struct seat *prev, *next;
    struct seat *next_in_bucket;
} seat;

typedef struct world {
    const game *profile;
    pt_agent *agent;
    uint64_t now_ms;
    seat *seats;                 /* the players */
    seat *own;                   /* NULL while the gateway has no link of its own */
    seat *by_slot[SLOT_BUCKETS]; /* the players that have one, by its remainder */
    struct tracked *records;
    pt_id last_record;
    const char *facts[PT_MAX_PAIRS]; /* the names of those that packets have set */
    struct heard {
        uint64_t hash, time_ms;
        pt_id peer;
    } recent_events[32];
    size_t next_recent;
} world;

/* Declares the profile's record types to the agent. */
bool tracker_open(world *self, const game *profile, pt_agent *agent, pt_error *error);
void tracker_close(world *self);

seat *tracker_add_seat(world *self, pt_id id, tunnel *way, uint32_t connect_data);
/* Takes the peer and its records off the agent too. */
void tracker_remove_seat(world *self, seat *leaver);
seat *tracker_find_seat(const world *self, pt_id id);
/* PT_NO_SLOT is none. */
void tracker_set_slot(world *self, seat *one, int64_t slot);
/* Of several, the first to have arrived. */
seat *tracker_find_in_slot(const world *self, uint64_t slot);
/* Appends its name, or "peer 7". */
void seat_append_name(buffer *out, const seat *one);
/* An event that a player's packets caused, and that a player could therefore flood. */
void tracker_event(world *self, seat *source, const char *kind, pt_id peer, const char *text);

/* effects.c: carries out the effects of the packet that `read` has just decoded. */
void tracker_apply(world *self, seat *source, bool from_player, const decoder *read)
    __attribute__((nonnull));
/* Copies each seat's counters into its peer's details. */
void tracker_publish_counters(const world *self);

#endif
