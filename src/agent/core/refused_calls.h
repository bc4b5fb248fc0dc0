/* Logs why a call of a public function was refused, once for each reason. */
#ifndef AGENT_CORE_REFUSED_CALLS_H
#define AGENT_CORE_REFUSED_CALLS_H

#include "agent/core/state.h"

/* In a public function, `return refuse(agent, format, ...)` logs the reason and returns false.
 * Nothing is logged if the agent is NULL. */
#define refuse(agent, ...) refuse_in(agent, __func__, __VA_ARGS__)
#define refuse_in(...) (refusal_log(__VA_ARGS__), failure())
void refusal_log(pt_agent *agent, const char *function, const char *format, ...) PT_PRINTF(3, 4);
/* The same for a value that could not be stored in a field, for a pair that could not be added to a
 * list, and for the reason `why`, which is also copied to the caller's `error`. */
bool refuse_value_in(pt_agent *agent, const char *function, const pt_field *field, pt_value value);
bool refuse_pair_in(pt_agent *agent, const char *function, const pairs *list, const char *name);
bool refuse_error_in(pt_agent *agent, const char *function, const pt_error *why, pt_error *error);

#endif
