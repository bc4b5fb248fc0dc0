#include "agent/core/refused_calls.h"

#include <stdio.h>
#include <string.h>

#include "agent/core/event_ring.h"
#include "base/hash.h"
#include "base/parse.h"
#include "wire/value.h"

enum { WORDINGS_PER_CHECK = 8, LONGEST_REASON = 512 };

static unsigned hash_of(const char *text)
{
    unsigned hash;
    HASH_FNV(text, (unsigned)strlen(text), hash);
    return hash;
}

/* Ignores numbers that start a word: "peer 7" matches "peer 8", but "hp1" does not match "hp2". */
static unsigned hash_without_numbers(const char *reason)
{
    char words[LONGEST_REASON] = {0};
    size_t size = 0;
    while (*reason) {
        words[size++] = *reason;
        if (*reason++ == ' ')
            reason += strspn(reason, "-0123456789");
    }
    return hash_of(words);
}

/* Remembers the reason, if there is room. Reasons that differ only in their numbers are the same.
 */
static bool is_new(pt_agent *agent, unsigned check, unsigned wording)
{
    size_t wordings = 0;
    for (size_t i = 0; i < agent->refused_count; i++) {
        if (agent->refused[i].check != check)
            continue;
        if (agent->refused[i].wording == wording || ++wordings == WORDINGS_PER_CHECK)
            return false;
    }
    if (agent->refused_count == COUNT(agent->refused))
        return false;
    agent->refused[agent->refused_count++] = (refused_call){.check = check, .wording = wording};
    return true;
}

void refusal_log(pt_agent *agent, const char *function, const char *format, ...)
{
    if (!agent)
        return;
    char reason[LONGEST_REASON];
    pt_error line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    if (!is_new(agent, hash_of(function) ^ hash_of(format), hash_without_numbers(reason)))
        return;
    error_set(&line, "%s was refused: %s", function, reason);
    if (agent->log.write)
        log_line(&agent->log, PT_LOG_WARN, "%s", line.text);
    else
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
