/* Which record types have a position, in which fields, and how the map marks each. */
#ifndef TUI_MAP_POSITIONS_H
#define TUI_MAP_POSITIONS_H

#include "console/profile/profile.h"
#include "mirror/mirror.h"

enum { AXIS_X, AXIS_Y, AXIS_Z, AXES };

static inline const char *axis_name(size_t axis)
{
    return axis == AXIS_X ? "x" : axis == AXIS_Y ? "y" : "z";
}

typedef struct map_type {
    const record_type *type;
    size_t number;       /* among the session's types */
    size_t fields[AXES]; /* one vector, or a number for each axis */
    size_t field_count;
    int name_field; /* text to label its records with, or -1 */
    bool is_player;
    char letter[2]; /* its mark outside UTF-8 */
    char shape[4];  /* its mark in UTF-8 */
} map_type;

/* Valid until the mirror changes. */
typedef struct map_types {
    map_type items[PT_MAX_TYPES];
    size_t count;
    bool has_z;
} map_types;

/* `player` remembers, between calls, a type that was taken for the players' own because each owner
 * had one record of it. It is the type's number plus 1, and starts as 0. */
void map_types_find(map_types *out, const session_mirror *session, const profile_map *wanted,
                    size_t *player);
/* NULL if that type has no position. */
const map_type *map_types_get(const map_types *self, const record_type *type);
/* Fails if the profile names a position or a type that the session's records do not have. */
bool map_types_check(const map_types *self, const profile_map *wanted, pt_error *error);

/* A coordinate that is missing, not finite or beyond 1e15 becomes NAN. */
void map_type_position(const map_type *self, const mirror_record *record, double out[AXES]);

#endif
