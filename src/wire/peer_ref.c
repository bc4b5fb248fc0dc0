#include "wire/peer_ref.h"

#include <inttypes.h>
#include <string.h>

#include "base/parse.h"
#include "base/util.h"
#include "os/caseless.h"

static pt_id parse_id(const char *text)
{
    pt_id id;
    return text[0] != '0' && parse_uint(text, &id) ? id : 0;
}

peer_ref peer_ref_parse(const char *text)
{
    if (strncmp(text, "id:", 3) == 0)
        return (peer_ref){.id = parse_id(text + 3)};
    if (strncmp(text, "name:", 5) == 0)
        return (peer_ref){.name = text + 5};
    return (peer_ref){.id = parse_id(text), .name = *text ? text : NULL};
}

void peer_ref_prefer_exact(peer_ref *ref, pt_id id, const char *name)
{
    ref->exact |= ref->id == id || (ref->name && name && strcmp(ref->name, name) == 0);
}

bool peer_ref_matches(const peer_ref *ref, pt_id id, const char *name)
{
    if (ref->id == id)
        return true;
    if (!ref->name || !name)
        return false;
    if (ref->exact)
        return strcmp(ref->name, name) == 0;
    const char *rest = caseless_skip(name, ref->name);
    return rest && !*rest;
}

static void append_words(buffer *out, const words *line, size_t from)
{
    for (size_t i = from; i < line->count; i++)
        buffer_printf(out, " %s", line->items[i]);
}

static size_t count_words(const char *text)
{
    size_t count = 0;
    for (; *(text += strspn(text, " ")); text += strcspn(text, " "))
        count++;
    return count;
}

/* If `text` starts with the words of `name`, however they are spaced, returns the rest; or NULL. */
static const char *skip_words(const char *text, const char *name)
{
    char word[PT_MAX_TEXT + 1];
    while (text && *(name += strspn(name, " "))) {
        size_t size = MIN(strcspn(name, " "), PT_MAX_TEXT);
        memcpy(word, name, size);
        word[size] = '\0';
        name += size;
        text = caseless_skip(text + strspn(text, " "), word);
        text = text && (!*text || *text == ' ') ? text : NULL;
    }
    return text;
}

/* `kick Ash Birch` may be meant to kick two peers. Other commands can take a second name. */
static bool kicks_two(const words *line, pt_id first, pt_id id, const char *name, pt_error *error)
{
    const char *typed = line->items[1];
    if (!first || !name_equal(line->items[0], "kick") || peer_ref_parse(typed).name != typed)
        return false;
    buffer reason = {0};
    append_words(&reason, line, 2);
    const char *rest = count_words(name) ? skip_words(buffer_text(&reason), name) : NULL;
    bool two = rest && count_words(rest) == 0;
    if (two)
        error_set(error,
                  "that is ambiguous: to give that reason, write: kick id:%" PRIu64
                  "%s; to kick both, write: kick id:%" PRIu64 ", and then: kick id:%" PRIu64,
                  first, buffer_text(&reason), first, id);
    buffer_free(&reason);
    return two;
}

bool peer_ref_is_ambiguous(const words *line, size_t least, pt_id first, pt_id id, const char *name,
                           pt_error *error)
{
    if (line->count < 3 || !name || id == first)
        return false;
    if (kicks_two(line, first, id, name, error))
        return true;
    const char *command = line->items[0];
    const char *typed = line->items[1];
    const char *more = peer_ref_parse(typed).name == typed ? skip_words(name, typed) : NULL;
    if (!more || count_words(more) == 0)
        return false;
    buffer after = {0};
    append_words(&after, line, 2);
    const char *rest = skip_words(buffer_text(&after), more);
    bool ambiguous = rest && 1 + count_words(rest) >= least;
    if (ambiguous && first)
        error_set(error,
                  "that is ambiguous: for \"%s\", write: %s id:%" PRIu64 "%s; for \"%s\", write: "
                  "%s id:%" PRIu64 "%s",
                  typed, command, first, buffer_text(&after), name, command, id, rest);
    else if (ambiguous)
        error_set(error,
                  "a name with a space needs quotes: for \"%s\", add them or write: %s id:%" PRIu64
                  "%s",
                  name, command, id, rest);
    buffer_free(&after);
    return ambiguous;
}
