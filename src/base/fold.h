/* Unicode case folding: matches text regardless of case in any script, and of composed or
 * decomposed form. Turkish's dotted and dotless i both fold to i. It needs utf8proc, so the agent
 * library must not use it. */
#ifndef BASE_FOLD_H
#define BASE_FOLD_H

#include "base/buffer.h"

/* Appends the folded form, which may be longer or shorter than `text`, and which strcmp() and
 * strstr() can compare. Bytes that are not UTF-8 are kept. To match one text against many, fold it
 * once and reuse a buffer for the others. */
void fold_append(buffer *out, const char *text);

/* These return false if memory runs out. */
bool fold_equal(const char *a, const char *b);
bool fold_starts_with(const char *text, const char *start);
bool fold_contains(const char *text, const char *part);
/* Returns what strcmp() would for the folded forms. */
int fold_compare(const char *a, const char *b);

#endif
