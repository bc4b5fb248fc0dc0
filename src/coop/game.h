/* The small co-op game that the relay serves and the bots play, and where its records, fields and
 * settings are in a schema. A schema may leave out any of them, and may add its own. */
#ifndef COOP_GAME_H
#define COOP_GAME_H

#include "peertop/session.h"

typedef enum coop_type {
    GAME_PLAYER,
    GAME_ENEMY,
    GAME_CHEST, /* from here on, only in the demo */
    GAME_ARROW,
    GAME_CAMP,
    GAME_TYPES
} coop_type;

typedef enum coop_field {
    PLAYER_HP,
    PLAYER_MAX_HP,
    PLAYER_MP,
    PLAYER_POSITION,
    PLAYER_DOWNED,
    ENEMY_HP,
    ENEMY_MAX_HP,
    ENEMY_POSITION,
    ENEMY_STATE,
    PLAYER_GOLD, /* from here on, only in the demo */
    PLAYER_TASK,
    ENEMY_BREED,
    ENEMY_TARGET,
    CHEST_POSITION,
    CHEST_GOLD,
    CHEST_OPENED_BY,
    ARROW_POSITION,
    ARROW_TARGET,
    CAMP_NAME,
    CAMP_POSITION,
    GAME_FIELDS /* stands for a field that the game does not know */
} coop_field;

typedef enum coop_setting { GAME_DIFFICULTY, GAME_FRIENDLY_FIRE, GAME_SETTINGS } coop_setting;

enum { ENEMY_IDLE, ENEMY_CHASING, ENEMY_DEAD };
enum { TASK_EXPLORING, TASK_FIGHTING, TASK_LOOTING, TASK_RESTING };
enum { DIFFICULTY_OFF, DIFFICULTY_NORMAL, DIFFICULTY_HARD };

enum {
    GAME_HIT,    /* the sender hits the target, an Enemy or a Player */
    GAME_STRIKE, /* from the host: the Enemy whose id is the value strikes the target Player */
    GAME_SHOOT   /* in the demo: the sender shoots an Arrow at the target Enemy */
};

enum { PLAYER_FULL_HP = 120, PLAYER_FULL_MP = 100, ENEMY_BASE_HP = 40, ARENA_RADIUS = 12 };

/* Each number is an index into the schema, or -1 if it has nothing of that name and kind. */
typedef struct coop_game {
    pt_schema *schema;
    int types[GAME_TYPES];
    int fields[GAME_FIELDS];
    int settings[GAME_SETTINGS];
    bool demo;
    double spread; /* in the demo: scales the terrain's width and depth; at least 1 */
} coop_game;

/* With no path, the schema is the built-in one. Close it even if this fails. */
bool coop_open(coop_game *game, const char *schema_path, pt_error *error);
/* The demo's longer game, on a terrain with room for that many players. */
bool coop_open_demo(coop_game *game, size_t players, pt_error *error);
void coop_close(coop_game *game);

/* Whether the record is of that type. False if `record` is NULL. */
bool coop_is(const coop_game *game, const pt_record *record, coop_type type);
/* Whether the record is of that type, and neither dead nor downed. */
bool coop_is_standing(const coop_game *game, const pt_record *record, coop_type type);
coop_field coop_field_at(const coop_game *game, int type, size_t field);

/* Fills in the values of a new record. The schema must have the type. */
void coop_init_record(const coop_game *game, coop_type type, pt_value values[PT_MAX_FIELDS]);
/* A field that the schema lacks reads as it would in a new record, and is never written. */
pt_value coop_get(const coop_game *game, const pt_value *values, coop_field field);
void coop_put(const coop_game *game, pt_value *values, coop_field field, pt_value value);
coop_field coop_position_field(coop_type type);
/* The record must be of one of the game's types. */
pt_value coop_position(const coop_game *game, const pt_record *record);

/* An option's `check` for a build, content or mod label. */
bool coop_label_check(const char *text, pt_error *error);

#endif
