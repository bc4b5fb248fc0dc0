/* The agent's state for freezing a game: what consoles are shown, and what the commands control. */
#ifndef AGENT_CORE_FREEZE_STATE_H
#define AGENT_CORE_FREEZE_STATE_H

#include "peertop/agent.h"

typedef struct freeze_terms {
    bool active;
    char admin[PT_MAX_NAME + 1], reason[PT_MAX_TEXT + 1];
    uint64_t ends_ms; /* 0 if the game has not said */
} freeze_terms;

typedef struct freeze_control {
    bool offered;
    pt_freeze_handlers handlers;
    uint32_t limit_s;      /* 0 is the default */
    freeze_terms asked;    /* the last `freeze`, until it ends */
    bool announced;        /* the game's loop has been stopped under those terms */
    bool stopped;          /* the handlers have been told of a freeze, and not of its end */
    bool ticking;          /* the last answer of pt_agent_may_tick() */
    uint32_t steps, begun; /* of the open `step`; `steps` is 0 if there is none */
    pt_id call;            /* the open `freeze` or `step`, or 0 */
    uint64_t deadline_ms;  /* of that call */
} freeze_control;

#endif
