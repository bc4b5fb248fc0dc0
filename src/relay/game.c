#include "relay/game.h"

#include <string.h>

#include "base/util.h"
#include "session/protocol.h"

static const pt_field player_fields[PLAYER_FIELDS] = {
    [PLAYER_HP] = {.name = "hp", .kind = PT_INT},
    [PLAYER_MAX_HP] = {.name = "max_hp", .kind = PT_INT},
    [PLAYER_MP] = {.name = "mp", .kind = PT_INT},
    [PLAYER_POSITION] = {.name = "position", .kind = PT_VEC3},
    [PLAYER_DOWNED] = {.name = "downed", .kind = PT_BOOL},
};

static const pt_field enemy_fields[ENEMY_FIELDS] = {
    [ENEMY_HP] = {.name = "hp", .kind = PT_INT},
    [ENEMY_MAX_HP] = {.name = "max_hp", .kind = PT_INT},
    [ENEMY_POSITION] = {.name = "position", .kind = PT_VEC3},
    [ENEMY_STATE] = {.name = "state", .kind = PT_ENUM, .choices = "idle,chasing,dead"},
};

static const pt_schema_type types[] = {
    [GAME_PLAYER] = {.name = "Player", .fields = player_fields, .count = PLAYER_FIELDS},
    [GAME_ENEMY] = {.name = "Enemy",
                    .fields = enemy_fields,
                    .count = ENEMY_FIELDS,
                    .per_room = true},
};

static const pt_schema_setting settings[] = {
    [GAME_DIFFICULTY] = {.field = {"difficulty", PT_ENUM, "off,normal,hard"},
                         .initial = {.kind = PT_ENUM, .as.integer = DIFFICULTY_NORMAL},
                         .help = "Scales the enemies' HP, from the next room",
                         .per_room = true},
    [GAME_FRIENDLY_FIRE] = {.field = {"friendly_fire", PT_BOOL, NULL},
                            .initial = {.kind = PT_BOOL, .as.flag = false},
                            .help = "Whether players can hurt each other"},
};

pt_schema *game_schema(pt_error *error)
{
    pt_schema *schema = pt_schema_create();
    bool ok = schema || fail_memory(error);
    for (size_t i = 0; ok && i < COUNT(types); i++)
        ok = pt_schema_add_type(schema, &types[i], error) >= 0;
    for (size_t i = 0; ok && i < COUNT(settings); i++)
        ok = pt_schema_add_setting(schema, &settings[i], error) >= 0;
    if (ok)
        return schema;
    pt_schema_destroy(schema);
    return NULL;
}

const pt_field *game_setting(int setting)
{
    return &settings[setting].field;
}

bool game_label_check(const char *text, pt_error *error)
{
    return strlen(text) <= PLAY_MAX_LABEL ||
           fail(error, "a label is at most %d bytes", PLAY_MAX_LABEL);
}
