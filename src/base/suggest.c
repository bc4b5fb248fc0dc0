#include "base/suggest.h"

#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/util.h"

static bool differ(char a, char b)
{
    return ascii_lower(a) != ascii_lower(b);
}

/* An insertion, a deletion, a substitution or a swap of adjacent characters each costs one. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
    size_t rows[3][PT_MAX_NAME + 1] = {{0}};
    for (size_t j = 0; j <= b_size; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_size; j++) {
            size_t gap = MIN(above[j], row[j - 1]) + 1;
            row[j] = MIN(gap, above[j - 1] + differ(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && !differ(a[i - 1], b[j - 2]) && !differ(a[i - 2], b[j - 1]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_size % 3][b_size];
}

void suggest(suggestion *hint, const char *known)
{
    size_t typed_size = strlen(hint->typed);
    size_t known_size = strlen(known);
    if (typed_size > PT_MAX_NAME || known_size > PT_MAX_NAME)
        return;
    size_t distance = edit_distance(hint->typed, typed_size, known, known_size);
    bool is_close = distance <= MAX(1, (typed_size + 1) / 3) ||
                    (typed_size >= 3 && strncmp(known, hint->typed, typed_size) == 0);
    if (is_close && (!hint->text[0] || distance < hint->distance)) {
        hint->distance = distance;
        snprintf(hint->text, sizeof hint->text, "; did you mean \"%s\"?", known);
    }
}

void suggest_list(suggestion *hint, const char *list)
{
    char item[PT_MAX_NAME + 1];
    while (list_next(&list, item, sizeof item))
        suggest(hint, item);
}
