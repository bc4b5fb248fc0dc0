/* A schema's contents: the record types and settings that a server and its players share. */
#ifndef SESSION_SCHEMA_SCHEMA_H
#define SESSION_SCHEMA_SCHEMA_H

#include "peertop/session.h"
#include "wire/record_type.h"

#define AUTO_RESYNC "auto_resync" /* a console setting of every session */

typedef struct type_definition {
    record_type type;
    bool per_room;
    bool player;
    pt_audience audience;
} type_definition;

struct pt_schema {
    type_definition types[PT_MAX_TYPES];
    size_t type_count;
    pt_schema_setting settings[PT_MAX_SETTINGS]; /* each owns its text */
    size_t setting_count;
    uint64_t hash; /* of everything that a player's schema must match */
};

/* NULL if there is no such type or setting. */
const record_type *schema_type(const pt_schema *schema, int64_t number);
const pt_schema_setting *schema_setting(const pt_schema *schema, int64_t number);

#endif
