#include "base/refusals.h"

#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/util.h"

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

bool refusal_is_new(refusal_set *self, pt_error *line, const char *function, const char *format,
                    va_list arguments)
{
    char reason[LONGEST_REASON];
    vsnprintf(reason, sizeof reason, format, arguments);
    unsigned check = hash_of(function) ^ hash_of(format);
    unsigned wording = hash_without_numbers(reason);
    size_t wordings = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (self->seen[i].check != check)
            continue;
        if (self->seen[i].wording == wording || ++wordings == WORDINGS_PER_CHECK)
            return false;
    }
    if (self->count == REFUSALS_KEPT)
        return false;
    self->seen[self->count].check = check;
    self->seen[self->count++].wording = wording;
    error_set(line, "%s was refused: %s", function, reason);
    return true;
}
