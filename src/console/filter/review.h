/* Explains why a valid filter may match nothing, with or without a session to check it against. */
#ifndef CONSOLE_FILTER_REVIEW_H
#define CONSOLE_FILTER_REVIEW_H

#include "base/words.h"
#include "console/filter/filter.h"

typedef enum filter_verdict {
    FILTER_SOUND,
    FILTER_DOUBTFUL,  /* part of it has no effect, or names something that the game may lack */
    FILTER_IMPOSSIBLE /* it matches nothing, in any session */
} filter_verdict;

/* Fills an empty `findings` with a sentence for each problem, worst first. `session` may be NULL;
 * otherwise it must have synced the filter's table. */
filter_verdict filter_review(const filter *self, const session_mirror *session, words *findings);
/* The same, but gives only the first finding. FILTER_SOUND is zero, and leaves `out` unchanged. */
filter_verdict filter_first_finding(const filter *self, const session_mirror *session,
                                    pt_error *out);

#endif
