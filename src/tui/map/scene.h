/* The records that the map has to show in one frame, with their positions. */
#ifndef TUI_MAP_SCENE_H
#define TUI_MAP_SCENE_H

#include "tui/map/viewport.h"
#include "tui/state/view_state.h"

typedef struct map_point {
    const mirror_record *record;
    double at[AXES];
    uint32_t row;  /* its position in the view's list */
    uint32_t type; /* its position in `types` */
} map_point;

/* Zeroed, it is empty. Its pointers are valid until the mirror changes. */
typedef struct map_scene {
    map_types types;
    map_point *points; /* in the order of the list */
    size_t count, capacity;
    size_t listed[PT_MAX_TYPES];   /* for each of `types`, the records that pass the filter */
    size_t observed[PT_MAX_TYPES]; /* and how many of those are among the points */
} map_scene;

/* Collects the list's records of `types`. With a peer, only those that it observes. */
void scene_collect(map_scene *self, const view_state *table, const session_mirror *session,
                   pt_id peer);
void scene_free(map_scene *self);

bool point_is_on(const map_point *point, map_plane plane);
/* The point of a row of the list, or NULL if it has none on that plane. */
const map_point *scene_find(const map_scene *self, size_t row, map_plane plane);
/* Unless `with_strays`, it leaves out points so far away that the rest would shrink to a dot. */
map_bounds scene_bounds(const map_scene *self, bool with_strays);

#endif
