/* Where records have been in the seconds before a moment, read out of a history. */
#ifndef TUI_MAP_TRAILS_H
#define TUI_MAP_TRAILS_H

#include "history/history.h"
#include "tui/map/positions.h"

/* Past the first, only players and the selected record have trails; past both, only the latter. */
enum { TRAILS_MOST_RECORDS = 500, TRAILS_MOST_PEERS = 128 };

typedef enum trail_scope { TRAILS_OF_ALL, TRAILS_OF_PLAYERS, TRAILS_OF_SELECTED } trail_scope;

typedef struct trail_step {
    int64_t time_ms; /* the last moment at which it was here */
    double at[AXES];
} trail_step;

typedef struct trail {
    id_entry entry;
    trail_step *steps; /* oldest first; neighbours differ */
    size_t count;
} trail;

typedef struct trail_request {
    const history *past;
    const session_mirror *shown;
    const map_types *types; /* of `shown` */
    pt_id selected;
    int64_t until_ms, span_ms;
} trail_request;

/* Zeroed, it is empty. It must not move. */
typedef struct map_trails {
    id_map trails; /* of trail, by the record's id */
    trail_scope scope;
    pt_id selected; /* 0 in TRAILS_OF_ALL */
    bool player_types[PT_MAX_TYPES];
    uint64_t incarnation;
    playhead reader;
} map_trails;

/* A later time reads only the new moments. */
void trails_follow(map_trails *self, const trail_request *request);
/* Whether the move to this step was so much longer than those beside it that it was no walk. */
bool trail_jumps_to(const trail *self, size_t step);
void trails_free(map_trails *self);

#endif
