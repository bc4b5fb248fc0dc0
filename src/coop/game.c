#include "coop/game.h"

#include <math.h>
#include <string.h>

#include "base/parse.h"
#include "base/util.h"
#include "config/builtin.h"
#include "session/common/fields.h"
#include "session/common/protocol.h"
#include "session/schema/schema.h"
#include "session/schema/schema_file.h"

#define FIELD(of_type, field_name, field_kind)                                                     \
    .type = (of_type), .field.name = (field_name), .field.kind = (field_kind)

static const struct known_field {
    coop_type type;
    pt_field field;
    int64_t initial; /* of a PT_INT; the others start as zero */
} known_fields[GAME_FIELDS] = {
    [PLAYER_HP] = {FIELD(GAME_PLAYER, "hp", PT_INT), .initial = PLAYER_FULL_HP},
    [PLAYER_MAX_HP] = {FIELD(GAME_PLAYER, "max_hp", PT_INT), .initial = PLAYER_FULL_HP},
    [PLAYER_MP] = {FIELD(GAME_PLAYER, "mp", PT_INT), .initial = PLAYER_FULL_MP},
    [PLAYER_POSITION] = {FIELD(GAME_PLAYER, "position", PT_VEC3)},
    [PLAYER_DOWNED] = {FIELD(GAME_PLAYER, "downed", PT_BOOL)},
    [ENEMY_HP] = {FIELD(GAME_ENEMY, "hp", PT_INT), .initial = ENEMY_BASE_HP},
    [ENEMY_MAX_HP] = {FIELD(GAME_ENEMY, "max_hp", PT_INT), .initial = ENEMY_BASE_HP},
    [ENEMY_POSITION] = {FIELD(GAME_ENEMY, "position", PT_VEC3)},
    [ENEMY_STATE] = {FIELD(GAME_ENEMY, "state", PT_ENUM), .field.choices = "idle,chasing,dead"},
    [PLAYER_GOLD] = {FIELD(GAME_PLAYER, "gold", PT_INT)},
    [PLAYER_TASK] = {FIELD(GAME_PLAYER, "task", PT_ENUM),
                     .field.choices = "exploring,fighting,looting,resting"},
    [ENEMY_BREED] = {FIELD(GAME_ENEMY, "breed", PT_ENUM), .field.choices = "rat,wolf,ogre"},
    [ENEMY_TARGET] = {FIELD(GAME_ENEMY, "target", PT_UINT)},
    [CHEST_POSITION] = {FIELD(GAME_CHEST, "position", PT_VEC3)},
    [CHEST_GOLD] = {FIELD(GAME_CHEST, "gold", PT_INT)},
    [CHEST_OPENED_BY] = {FIELD(GAME_CHEST, "opened_by", PT_TEXT)},
    [ARROW_POSITION] = {FIELD(GAME_ARROW, "position", PT_VEC3)},
    [ARROW_TARGET] = {FIELD(GAME_ARROW, "target", PT_UINT)},
    [CAMP_NAME] = {FIELD(GAME_CAMP, "name", PT_TEXT)},
    [CAMP_POSITION] = {FIELD(GAME_CAMP, "position", PT_VEC3)},
};

static const struct known_type {
    const char *name;
    coop_field position;
} known_types[GAME_TYPES] = {
    [GAME_PLAYER] = {.name = "Player", .position = PLAYER_POSITION},
    [GAME_ENEMY] = {.name = "Enemy", .position = ENEMY_POSITION},
    [GAME_CHEST] = {.name = "Chest", .position = CHEST_POSITION},
    [GAME_ARROW] = {.name = "Arrow", .position = ARROW_POSITION},
    [GAME_CAMP] = {.name = "Camp", .position = CAMP_POSITION},
};

enum { PLAYERS_PER_TERRAIN = 16 };

static const pt_field known_settings[GAME_SETTINGS] = {
    [GAME_DIFFICULTY] = {.name = "difficulty", .kind = PT_ENUM, .choices = "off,normal,hard"},
    [GAME_FRIENDLY_FIRE] = {.name = "friendly_fire", .kind = PT_BOOL},
};

static bool same_choices(const char *ours, const char *theirs)
{
    char choice[PT_MAX_NAME + 1];
    int position = 0;
    for (; list_next(&ours, choice, sizeof choice); position++)
        if (list_find(theirs, choice) != position)
            return false;
    return !list_item(theirs, position, choice, sizeof choice);
}

static bool same_field(const pt_field *ours, const pt_field *theirs)
{
    return name_equal(ours->name, theirs->name) && ours->kind == theirs->kind &&
           (ours->kind != PT_ENUM || same_choices(ours->choices, theirs->choices));
}

static int find_field(const record_type *type, const pt_field *ours)
{
    for (size_t i = 0; type && i < type->count; i++)
        if (same_field(ours, &type->fields[i]))
            return (int)i;
    return -1;
}

static int find_setting(const pt_schema *schema, const pt_field *ours)
{
    for (int i = 0; schema_setting(schema, i); i++)
        if (same_field(ours, &schema_setting(schema, i)->field))
            return i;
    return -1;
}

static pt_schema *builtin_schema(const char *name, pt_error *error)
{
    ini_file file;
    if (!builtin_read(name, &file, error))
        return NULL;
    pt_schema *schema = schema_from_ini(&file, error);
    ini_free(&file);
    return schema;
}

/* Outside the demo, a schema's own Chest or `gold` is not the game's, and gets no rules. */
static bool find_in_schema(coop_game *game)
{
    const pt_schema *schema = game->schema;
    if (!schema)
        return false;
    game->types[GAME_PLAYER] = pt_schema_player_type(schema);
    for (size_t i = GAME_ENEMY; i < GAME_TYPES; i++)
        game->types[i] =
            game->demo || i < GAME_CHEST ? pt_schema_find_type(schema, known_types[i].name) : -1;
    if (game->types[GAME_ENEMY] == game->types[GAME_PLAYER])
        game->types[GAME_ENEMY] = -1;
    for (size_t i = 0; i < GAME_FIELDS; i++)
        game->fields[i] = find_field(schema_type(schema, game->types[known_fields[i].type]),
                                     &known_fields[i].field);
    for (size_t i = PLAYER_GOLD; !game->demo && i < GAME_FIELDS; i++)
        game->fields[i] = -1;
    for (size_t i = 0; i < GAME_SETTINGS; i++)
        game->settings[i] = find_setting(schema, &known_settings[i]);
    return true;
}

bool coop_open(coop_game *game, const char *schema_path, pt_error *error)
{
    *game = (coop_game){.schema = schema_path ? pt_schema_load(schema_path, error)
                                              : builtin_schema("schema.ini", error)};
    return find_in_schema(game);
}

bool coop_open_demo(coop_game *game, size_t players, pt_error *error)
{
    *game = (coop_game){.schema = builtin_schema("demo-schema.ini", error),
                        .demo = true,
                        .spread = MAX(sqrt((double)players / PLAYERS_PER_TERRAIN), 1)};
    return find_in_schema(game);
}

void coop_close(coop_game *game)
{
    pt_schema_destroy(game->schema);
    game->schema = NULL;
}

bool coop_is(const coop_game *game, const pt_record *record, coop_type type)
{
    return record && record->type == game->types[type];
}

bool coop_is_standing(const coop_game *game, const pt_record *record, coop_type type)
{
    coop_field hp = type == GAME_PLAYER ? PLAYER_HP : ENEMY_HP;
    return coop_is(game, record, type) && coop_get(game, record->values, hp).as.integer > 0;
}

coop_field coop_field_at(const coop_game *game, int type, size_t field)
{
    for (int i = 0; i < GAME_FIELDS; i++)
        if (game->types[known_fields[i].type] == type && game->fields[i] == (int)field)
            return (coop_field)i;
    return GAME_FIELDS;
}

static pt_value initial_of(coop_field field)
{
    const struct known_field *known = &known_fields[field];
    return known->field.kind == PT_INT ? pt_int(known->initial) : fields_zero(known->field.kind);
}

void coop_init_record(const coop_game *game, coop_type type, pt_value values[PT_MAX_FIELDS])
{
    const record_type *declared = schema_type(game->schema, game->types[type]);
    for (size_t i = 0; i < declared->count; i++) {
        coop_field field = coop_field_at(game, game->types[type], i);
        values[i] =
            field == GAME_FIELDS ? fields_zero(declared->fields[i].kind) : initial_of(field);
    }
}

pt_value coop_get(const coop_game *game, const pt_value *values, coop_field field)
{
    return game->fields[field] < 0 ? initial_of(field) : values[game->fields[field]];
}

void coop_put(const coop_game *game, pt_value *values, coop_field field, pt_value value)
{
    if (game->fields[field] >= 0)
        values[game->fields[field]] = value;
}

coop_field coop_position_field(coop_type type)
{
    return known_types[type].position;
}

pt_value coop_position(const coop_game *game, const pt_record *record)
{
    size_t type = 0;
    while (type + 1 < GAME_TYPES && game->types[type] != record->type)
        type++;
    return coop_get(game, record->values, known_types[type].position);
}

bool coop_label_check(const char *text, pt_error *error)
{
    if (strlen(text) > PLAY_MAX_LABEL)
        return fail(error, "a label is at most %d bytes", PLAY_MAX_LABEL);
    return true;
}
