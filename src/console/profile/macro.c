#include "console/profile/macro.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "app/xalloc.h"

typedef enum variable { UNKNOWN, DOLLAR, PEER, REST, NUMBERED } variable;

typedef struct variables {
    bool peer, rest, force;
    size_t numbered;
} variables;

typedef struct bindings {
    const char *peer;
    char *const *args;
    size_t count, numbered;
} bindings;

/* `at` points to a '$'. */
static variable variable_at(const char *at, size_t *length)
{
    *length = 2;
    if (at[1] == '$')
        return DOLLAR;
    if (at[1] >= '1' && at[1] <= '9')
        return NUMBERED;
    *length = 1 + strspn(at + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    if (*length == 5 && strncmp(at, "$peer", 5) == 0)
        return PEER;
    return *length == 5 && strncmp(at, "$args", 5) == 0 ? REST : UNKNOWN;
}

/* An unclosed apostrophe is an ordinary character, as it is elsewhere in an INI file. */
static const char *take_word(const char *at, words *line, pt_error *error)
{
    const char *next = words_take(at, line, error);
    size_t size = strcspn(at, " \t");
    if (next || memchr(at, '"', size))
        return next;
    *PUSH(line->items, line->count) = xstrndup(at, size);
    return words_skip_blanks(at + size);
}

static bool find_variables(const words *line, variables *out, pt_error *error)
{
    if (line->count == 0 || strchr(line->items[0], '$'))
        return fail(error, "it must start with a command, such as: kick $peer Idle");
    for (size_t i = 1; i < line->count; i++) {
        size_t length;
        for (const char *at = line->items[i]; (at = strchr(at, '$')); at += length) {
            variable which = variable_at(at, &length);
            if (which == UNKNOWN)
                return fail(error, "unknown variable %.*s; there are $peer, $1 to $9, $args and $$",
                            (int)length, at);
            out->peer |= which == PEER;
            out->rest |= which == REST;
            if (which == NUMBERED)
                out->numbered = MAX(out->numbered, (size_t)(at[1] - '0'));
        }
    }
    return true;
}

/* Splits `run` into words, and notes which variables it uses. Free `line` even after a failure. */
static bool parse(const char *run, words *line, variables *used, pt_error *error)
{
    *line = (words){0};
    *used = (variables){0};
    for (const char *at = words_skip_blanks(run); *at;) {
        const char *after_flag = words_skip(at, FORCE_FLAG);
        used->force |= after_flag != NULL;
        at = after_flag ? after_flag : take_word(at, line, error);
        if (!at)
            return false;
    }
    return find_variables(line, used, error);
}

bool macro_check(const char *run, pt_error *error)
{
    words line;
    variables used;
    bool ok = parse(run, &line, &used, error);
    words_free(&line);
    return ok;
}

size_t macro_rest_at(const char *run, pt_id selected)
{
    words line;
    variables used;
    bool ok = parse(run, &line, &used, NULL);
    words_free(&line);
    return ok && used.rest ? used.numbered + (used.peer && !selected) : SIZE_MAX;
}

static void substitute(const char *word, const bindings *values, buffer *out)
{
    for (size_t length; *word; word += length) {
        length = 1;
        variable which = *word == '$' ? variable_at(word, &length) : DOLLAR;
        if (which == DOLLAR)
            buffer_append(out, word, 1);
        else if (which == PEER)
            buffer_puts(out, values->peer);
        else if (which == NUMBERED)
            buffer_puts(out, values->args[word[1] - '1']);
        for (size_t i = values->numbered; which == REST && i < values->count; i++)
            buffer_printf(out, "%s%s", i > values->numbered ? " " : "", values->args[i]);
    }
}

static bool bind_arguments(const variables *used, pt_id selected, bindings *values, pt_error *error)
{
    bool uses_selected = selected && (used->rest || values->count <= used->numbered);
    size_t least = used->numbered + (used->peer && !uses_selected);
    if (values->count < least || (values->count > least && !used->rest))
        return fail(error, "it takes %zu argument%s%s%s", least, least == 1 ? "" : "s",
                    used->rest ? " or more" : "",
                    least > used->numbered ? ", starting with a PEER" : "");
    if (least > used->numbered) {
        values->peer = *values->args++;
        values->count--;
    }
    values->numbered = used->numbered;
    return true;
}

bool macro_expand(const char *run, char *const *args, size_t count, pt_id selected, words *out,
                  bool *force, pt_error *error)
{
    char selected_text[32];
    snprintf(selected_text, sizeof selected_text, "id:%" PRIu64, selected);
    bindings values = {.peer = selected_text, .args = args, .count = count};
    words line;
    variables used;
    *out = (words){0};
    bool ok = parse(run, &line, &used, error);
    if (ok)
        ok = bind_arguments(&used, selected, &values, error);
    *force |= used.force;
    for (size_t i = 0; ok && i < line.count; i++) {
        buffer word = {0};
        substitute(line.items[i], &values, &word);
        bool absent = !word.size && strcmp(line.items[i], "$args") == 0;
        xcheck_ok(!word.failed);
        if (!absent)
            xcheck_ok(words_add(out, buffer_text(&word)));
        buffer_free(&word);
    }
    words_free(&line);
    return ok;
}
