#include "base/words.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"

const char *quoted_take(const char *at, buffer *out)
{
    char quote = *at++;
    for (; *at && *at != quote; at++) {
        if (quote == '"' && at[0] == '\\' && (at[1] == '"' || at[1] == '\\'))
            at++;
        if (out)
            buffer_append(out, at, 1);
    }
    return *at ? at + 1 : NULL;
}

void quoted_append(buffer *out, const char *text)
{
    buffer_puts(out, "\"");
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            buffer_puts(out, "\\");
        buffer_append(out, text, 1);
    }
    buffer_puts(out, "\"");
}

static const char *take_word(const char *at, buffer *word)
{
    const char *start = at;
    while (at && *at && *at != ' ' && *at != '\t') {
        bool may_open = at == start || at[-1] == ':' || at[-1] == '=';
        if (may_open && (*at == '"' || *at == '\''))
            at = quoted_take(at, word);
        else
            buffer_append(word, at++, 1);
    }
    return at;
}

bool words_split(const char *line, words *out, pt_error *error)
{
    *out = (words){0};
    for (const char *at = line + strspn(line, " \t"); *at; at += strspn(at, " \t")) {
        buffer word = {0};
        const char *start = at;
        at = take_word(at, &word);
        bool added = at && !word.failed && words_add(out, buffer_text(&word));
        buffer_free(&word);
        if (!added) {
            words_free(out);
            return at ? fail_memory(error) : fail(error, "a quote is not closed: %s", start);
        }
    }
    return true;
}

bool words_add(words *list, const char *word)
{
    char **items = array_grow(list->items, list->count, sizeof *items);
    if (!items)
        return false;
    list->items = items;
    items[list->count] = strdup(word);
    if (!items[list->count])
        return false;
    list->count++;
    return true;
}

void words_free(words *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (words){0};
}

void words_append_quoted(buffer *out, const char *word)
{
    if (*word && !word[strcspn(word, " \t\"';#")])
        buffer_puts(out, word);
    else
        quoted_append(out, word);
}
