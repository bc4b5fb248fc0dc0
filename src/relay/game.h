/* The small co-op game that the relay serves and the bots play: its records, settings and actions.
 */
#ifndef RELAY_GAME_H
#define RELAY_GAME_H

#include "peertop/session.h"

enum { GAME_PLAYER, GAME_ENEMY };
enum { PLAYER_HP, PLAYER_MAX_HP, PLAYER_MP, PLAYER_POSITION, PLAYER_DOWNED, PLAYER_FIELDS };
enum { ENEMY_HP, ENEMY_MAX_HP, ENEMY_POSITION, ENEMY_STATE, ENEMY_FIELDS };
enum { ENEMY_IDLE, ENEMY_CHASING, ENEMY_DEAD };

enum { GAME_DIFFICULTY, GAME_FRIENDLY_FIRE };
enum { DIFFICULTY_OFF, DIFFICULTY_NORMAL, DIFFICULTY_HARD };

enum {
    GAME_HIT,   /* the sender hits the target, an Enemy or a Player */
    GAME_STRIKE /* from the host: the Enemy whose id is the value strikes the target Player */
};

enum { PLAYER_FULL_HP = 120, PLAYER_FULL_MP = 100 };

/* NULL if memory runs out. */
pt_schema *game_schema(pt_error *error);
const pt_field *game_setting(int setting);
/* For an option's `check`: a build, content or mod label. */
bool game_label_check(const char *text, pt_error *error);

#endif
