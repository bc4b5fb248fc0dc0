/* The filter language: words to look for, and terms such as `type=Enemy` or `rtt > 150 ms`, joined
 * by `and`, `or`, `not` and brackets. Those side by side must all hold. */
#ifndef CONSOLE_FILTER_FILTER_H
#define CONSOLE_FILTER_FILTER_H

#include "base/words.h"
#include "console/table/columns.h"

typedef struct filter filter;

/* NULL, with an error that points at the mistake, if it does not parse. */
filter *filter_parse(row_kind kind, const char *text, pt_error *error);
void filter_free(filter *self);
/* A NULL filter matches everything. One thread at a time may use a filter. */
bool filter_matches(const filter *self, const cell_source *at);
/* Whether the mirror must hold the records for this filter to work. */
bool filter_needs_records(const filter *self);
/* Whether a term names this column. */
bool filter_uses(const filter *self, const char *key);

typedef enum filter_verdict {
    FILTER_SOUND,
    FILTER_DOUBTFUL,  /* a part of it is useless, or it names what the game may not have */
    FILTER_IMPOSSIBLE /* it matches nothing, in any session */
} filter_verdict;

/* Looks for what keeps a filter from matching, and fills an empty `findings` with sentences, the
 * worst first. `session` is NULL where there is none to ask, and must otherwise have synced the
 * rows. */
filter_verdict filter_review(const filter *self, const session_mirror *session, words *findings);
/* The first such sentence. False if there is none. */
bool filter_first_finding(const filter *self, const session_mirror *session, pt_error *out);

#endif
