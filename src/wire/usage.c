#include "wire/usage.h"

#include <string.h>

#include "base/util.h"
#include "base/words.h"
#include "peertop/agent.h"

static bool add_parameter(command_usage *out, const char *word, pt_error *error)
{
    bool optional = word[0] == '[';
    bool is_peer = strcmp(word, "PEER") == 0 || strcmp(word, "[PEER]") == 0;
    bool is_reason = strcmp(word, "[REASON]") == 0 || strcmp(word, "[REASON...]") == 0 ||
                     strcmp(word, "[REASON]...") == 0;
    if (out->last_takes_rest)
        return fail(error, "nothing may follow an argument with \"...\"");
    if (is_peer && out->most > 0)
        return fail(error, "PEER must come first");
    if (!optional && out->least < out->most)
        return fail(error, "%s is needed, but follows an optional argument", word);
    if (out->most == PT_MAX_ARGUMENTS)
        return fail(error, "more than %d arguments", PT_MAX_ARGUMENTS);
    out->takes_reason |= is_reason && out->takes_peer && out->most == 1;
    out->takes_peer |= is_peer;
    out->last_takes_rest = strstr(word, "...") != NULL;
    out->least += !optional;
    out->most++;
    return true;
}

bool usage_parse(const char *text, command_usage *out, pt_error *error)
{
    words parameters;
    *out = (command_usage){0};
    bool ok = words_split(text, &parameters, error);
    for (size_t i = 0; ok && i < parameters.count; i++)
        ok = add_parameter(out, parameters.items[i], error);
    words_free(&parameters);
    if (!ok)
        *out = (command_usage){0};
    return ok;
}

command_usage usage_of(const char *text)
{
    command_usage usage;
    usage_parse(text ? text : "", &usage, NULL);
    return usage;
}
