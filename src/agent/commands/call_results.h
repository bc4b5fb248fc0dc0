/* Finds calls, and sends their results to the console that made them. A result is kept, so that a
 * console that reconnects can ask for it again. */
#ifndef AGENT_COMMANDS_CALL_RESULTS_H
#define AGENT_COMMANDS_CALL_RESULTS_H

#include "agent/core/console_io.h"

#define TOO_MANY_COMMANDS "too many commands at once; slow down"

call *call_find(pt_agent *agent, pt_id id);
call *call_find_request(pt_agent *agent, const console *from, uint64_t request);
bool call_made_by(const call *made, const console *client);
/* `type` is ADMIN_RESULT, ADMIN_PROGRESS or ADMIN_WARNING. Only the first carries `result`. */
void call_reply(console *to, admin_message type, uint64_t request, outcome result,
                const char *text);
void call_reply_to_caller(const pt_agent *agent, const call *made, admin_message type,
                          const char *text);
/* Sends an ended call's result, unless it has been sent already. `warning` may be NULL. */
void call_send_result(pt_agent *agent, pt_id id, const char *warning);
/* True while a result for this console waits for the audit log: two seconds at most. */
bool call_result_is_pending(const pt_agent *agent, const console *client);
void call_send_held_refusals(console *to);
/* Answers an ADMIN_RECALL message. */
void call_recall(pt_agent *agent, console *from, message *in);

#endif
