/* The relay's rules: who may change what, what a hit does, and how difficulty scales enemies. */
#ifndef RELAY_RULES_H
#define RELAY_RULES_H

#include "base/idmap.h"
#include "coop/game.h"
#include "os/log.h"

/* Give it to the session as the handlers' `user`, then set `game` and `session`. The other members
 * may stay zero. */
typedef struct game_rules {
    const coop_game *game;
    pt_session *session;
    pt_agent *agent;
    id_map players;
    log_sink log;
    bool tracing; /* requests come by the thousand, so their log lines are formatted only if set */
    uint64_t now_ms, healed_ms;
} game_rules;

extern const pt_session_handlers rules_handlers;

/* Call it every tick. */
void rules_update(game_rules *rules, uint64_t now_ms);

/* Does nothing if the schema lacks the field. */
void rules_write(game_rules *rules, pt_id record, coop_field field, pt_value value);
/* Scales a new enemy's base HP by the current difficulty. False if its values are not valid. */
bool rules_prepare_enemy(const game_rules *rules, pt_value *values);
void rules_hurt_enemy(game_rules *rules, const pt_record *enemy);

#endif
