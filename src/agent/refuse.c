/* Tells the game's developer, once, why a call of theirs was refused. */
#include <inttypes.h>

#include "agent/state.h"

void refusal_log(pt_agent *agent, const char *function, const char *format, ...)
{
    if (!agent)
        return;
    pt_error line;
    va_list arguments;
    va_start(arguments, format);
    bool is_new = refusal_is_new(&agent->refused_calls, &line, function, format, arguments);
    va_end(arguments);
    if (is_new && agent->log.write)
        log_line(&agent->log, PT_LOG_WARN, "%s", line.text);
    else if (is_new)
        pt_agent_event_with(agent, "agent", 0, line.text, NULL, 0);
}

peer_row *require_peer_in(pt_agent *agent, const char *function, pt_id id)
{
    peer_row *peer = agent ? peer_find(agent, id) : NULL;
    if (!peer && id)
        refusal_log(agent, function, "there is no peer %" PRIu64, id);
    else if (!peer)
        refusal_log(agent, function, "id 0 means no peer");
    return peer;
}
