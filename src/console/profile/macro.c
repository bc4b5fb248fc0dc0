#include "console/profile/macro.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "app/xalloc.h"

typedef enum variable { NOT_ONE, DOLLAR, PEER, REST, NUMBERED } variable;

typedef struct needs {
    bool peer, rest;
    size_t numbered;
} needs;

typedef struct bindings {
    const char *peer;
    char *const *args;
    size_t count, numbered;
} bindings;

/* `at` is on a '$'. */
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
    return *length == 5 && strncmp(at, "$args", 5) == 0 ? REST : NOT_ONE;
}

/* As in the profile around it, an apostrophe that nothing closes is only an apostrophe. */
static const char *take_word(const char *at, words *line, pt_error *error)
{
    const char *next = words_take(at, line, error);
    size_t size = strcspn(at, " \t");
    if (next || memchr(at, '"', size))
        return next;
    *PUSH(line->items, line->count) = xstrndup(at, size);
    return words_skip_blanks(at + size);
}

/* Free the line either way. */
static bool split(const char *run, words *line, bool *force, pt_error *error)
{
    const char *at = words_skip_blanks(run);
    *line = (words){0};
    while (at && *at) {
        const char *after_flag = words_skip(at, FORCE_FLAG);
        *force |= after_flag != NULL;
        at = after_flag ? after_flag : take_word(at, line, error);
    }
    return at != NULL;
}

static bool survey(const words *line, needs *out, pt_error *error)
{
    *out = (needs){0};
    if (line->count == 0 || strchr(line->items[0], '$'))
        return fail(error, "it must start with a command, such as: kick $peer Idle");
    for (size_t i = 1; i < line->count; i++) {
        size_t length;
        for (const char *at = line->items[i]; (at = strchr(at, '$')); at += length) {
            variable which = variable_at(at, &length);
            if (which == NOT_ONE)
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

static bool find_needs(const char *run, needs *out, pt_error *error)
{
    words line;
    bool force = false;
    bool ok = split(run, &line, &force, error) && survey(&line, out, error);
    words_free(&line);
    return ok;
}

bool macro_check(const char *run, pt_error *error)
{
    needs wanted;
    return find_needs(run, &wanted, error);
}

size_t macro_rest_at(const char *run, pt_id selected)
{
    needs wanted;
    if (!find_needs(run, &wanted, NULL) || !wanted.rest)
        return SIZE_MAX;
    return wanted.numbered + (wanted.peer && !selected);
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

static bool bind(const needs *wanted, pt_id selected, bindings *values, pt_error *error)
{
    bool uses_selected = selected && (wanted->rest || values->count <= wanted->numbered);
    size_t least = wanted->numbered + (wanted->peer && !uses_selected);
    if (values->count < least || (values->count > least && !wanted->rest))
        return fail(error, "it takes %zu argument%s%s%s", least, least == 1 ? "" : "s",
                    wanted->rest ? " or more" : "",
                    least > wanted->numbered ? ", starting with a PEER" : "");
    if (least > wanted->numbered) {
        values->peer = *values->args++;
        values->count--;
    }
    values->numbered = wanted->numbered;
    return true;
}

bool macro_expand(const char *run, char *const *args, size_t count, pt_id selected, words *out,
                  bool *force, pt_error *error)
{
    char selected_text[32];
    snprintf(selected_text, sizeof selected_text, "id:%" PRIu64, selected);
    bindings values = {.peer = selected_text, .args = args, .count = count};
    words line;
    needs wanted;
    *out = (words){0};
    bool ok = split(run, &line, force, error) && survey(&line, &wanted, error) &&
              bind(&wanted, selected, &values, error);
    for (size_t i = 0; ok && i < line.count; i++) {
        buffer word = {0};
        substitute(line.items[i], &values, &word);
        bool absent = !word.size && strcmp(line.items[i], "$args") == 0;
        if (word.failed || (!absent && !words_add(out, buffer_text(&word))))
            out_of_memory();
        buffer_free(&word);
    }
    words_free(&line);
    return ok;
}
