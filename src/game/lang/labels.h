/* The labels that an [enum] or [flags] section gives to numbers. */
#ifndef GAME_LANG_LABELS_H
#define GAME_LANG_LABELS_H

#include "base/buffer.h"
#include "base/suggest.h"

typedef struct label_set {
    const char *name;
    bool flags;
    int64_t *numbers;
    const char **labels;
    size_t count;
} label_set;

/* Each returns the position in the set, or -1. */
int labels_find_number(const label_set *set, int64_t number);
int labels_find_label(const label_set *set, const char *label);
/* Appends the number's label, or the number itself if it has none. Flags are joined by "+". */
void labels_append(buffer *out, const label_set *set, int64_t number);
/* Returns the "did you mean" text for the label nearest to hint->typed. */
const char *labels_suggest(suggestion *hint, const label_set *set);

#endif
