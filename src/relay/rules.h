/* The relay's rules: who may change what, what a hit does, and how difficulty scales enemies. */
#ifndef RELAY_RULES_H
#define RELAY_RULES_H

#include "base/idmap.h"
#include "coop/game.h"
#include "relay/spark_exchange.h"

/* Give it to the session as the handlers' `user`, then set `game` and `session`. `agent` may stay
 * NULL. */
typedef struct game_rules {
    const coop_game *game;
    pt_session *session;
    pt_agent *agent;
    id_map fighters;
    services offered;
    uint64_t now_ms, healed_ms;
} game_rules;

extern const pt_session_handlers rules_handlers;

/* Call it every tick. */
void rules_update(game_rules *rules, uint64_t now_ms);

/* Does nothing if the schema lacks the field. */
void rules_write(game_rules *rules, pt_id record, coop_field field, pt_value value);
/* Turns a new enemy's base HP into what the difficulty in force gives it. False if it is no enemy
 * that the game could have. */
bool rules_prepare_enemy(const game_rules *rules, pt_value *values);
void rules_hurt_enemy(game_rules *rules, const pt_record *enemy);

#endif
