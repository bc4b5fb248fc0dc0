#include "game/lang/labels.h"

#include <inttypes.h>

#include "base/parse.h"

int labels_find_number(const label_set *set, int64_t number)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->numbers[i] == number)
            return (int)i;
    return -1;
}

int labels_find_label(const label_set *set, const char *label)
{
    for (size_t i = 0; i < set->count; i++)
        if (name_equal(set->labels[i], label))
            return (int)i;
    return -1;
}

void labels_append(buffer *out, const label_set *set, int64_t number)
{
    int position = labels_find_number(set, number);
    size_t start = out->size;
    if (position >= 0) {
        buffer_puts(out, set->labels[position]);
        return;
    }
    for (size_t i = 0; set->flags && i < set->count; i++) {
        if (set->numbers[i] && (number & set->numbers[i]) == set->numbers[i]) {
            buffer_printf(out, "%s%s", out->size > start ? "+" : "", set->labels[i]);
            number &= ~set->numbers[i];
        }
    }
    if (set->flags && number == 0)
        buffer_puts(out, out->size > start ? "" : "none");
    else
        buffer_printf(out, "%s%" PRId64, out->size > start ? "+" : "", number);
}

const char *labels_suggest(suggestion *hint, const label_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        suggest(hint, set->labels[i]);
    return hint->text;
}
