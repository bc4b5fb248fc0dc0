/* How a command's result waits for its line in the audit log. */
#ifndef AGENT_COMMANDS_AUDIT_H
#define AGENT_COMMANDS_AUDIT_H

#include "agent/core/state.h"

/* As audit(), and then calls call_send_result(): now, when the line is on disk, or when the disk
 * has failed or is late. */
void audit_call(pt_agent *agent, const audit_entry *what, pt_id id);
/* Sends the call's result, unless that is done. `warning` may be NULL. */
void call_send_result(pt_agent *agent, pt_id id, const char *warning);
/* True while a result for this console is waiting, which is for two seconds at most. */
bool call_result_is_pending(const pt_agent *agent, const console *client);

#endif
