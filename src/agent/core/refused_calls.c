#include "agent/core/refused_calls.h"

#include "agent/core/event_ring.h"
#include "base/parse.h"
#include "wire/value.h"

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
        event_add(agent, "agent", 0, line.text);
}

bool refuse_value_in(pt_agent *agent, const char *function, const pt_field *field, pt_value value)
{
    char wanted[8] = "";
    char given[8] = "";
    list_item(KIND_NAMES, field->kind, wanted, sizeof wanted);
    list_item(KIND_NAMES, value.kind, given, sizeof given);
    if (value_convert(&value, field->kind))
        return refuse_in(agent, function, "out of memory");
    return refuse_in(agent, function, "%s is of the kind %s, which cannot hold that %s value",
                     field->name, wanted, given);
}

bool refuse_pair_in(pt_agent *agent, const char *function, const pairs *list, const char *name)
{
    if (list->count < PT_MAX_PAIRS)
        return refuse_in(agent, function, "out of memory");
    return refuse_in(agent, function, "there is no room for \"%s\": the limit is %d", name,
                     PT_MAX_PAIRS);
}

bool refuse_error_in(pt_agent *agent, const char *function, const pt_error *why, pt_error *error)
{
    error_set(error, "%s", why->text);
    return refuse_in(agent, function, "%s", why->text);
}
