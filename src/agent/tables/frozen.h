/* Shows consoles that the game is frozen, in the status and as events. */
#ifndef AGENT_TABLES_FROZEN_H
#define AGENT_TABLES_FROZEN_H

#include "agent/core/state.h"

/* A game that was already frozen gets another event only if `announce` is set. */
void frozen_show(pt_agent *agent, const freeze_terms *terms, bool announce);
/* Does nothing unless it is shown as frozen. `why` may be "". */
void frozen_end(pt_agent *agent, const char *why);

#endif
