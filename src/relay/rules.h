/* The relay's rules: who may change what, what a hit does, and how difficulty scales enemies. */
#ifndef RELAY_RULES_H
#define RELAY_RULES_H

#include "base/idmap.h"
#include "relay/game.h"

/* Give it to the session as the handlers' `user`, then set `session`. `agent` may stay NULL. */
typedef struct game_rules {
    pt_session *session;
    pt_agent *agent;
    id_map fighters;
    uint64_t now_ms, healed_ms;
} game_rules;

extern const pt_session_handlers rules_handlers;

/* Call it every tick. */
void rules_update(game_rules *rules, uint64_t now_ms);

#endif
