/* The state of a review: the types that each name in scope can have, and each check's outcome. */
#ifndef GAME_REVIEW_REVIEWER_H
#define GAME_REVIEW_REVIEWER_H

#include "base/idmap.h"
#include "base/words.h"
#include "game/lang/game_profile.h"

/* The types that a value can have. Zeroed, it stands for a name that never has a value. */
typedef struct value_type {
    bool number, text;
    uint64_t labels; /* a bit for each label set; a set past the last bit counts as text */
} value_type;

typedef struct typed_name {
    symbol name;
    value_type type;
    const step *from; /* NULL unless a step named it */
} typed_name;

typedef struct reviewer {
    const game_profile *profile;
    size_t budget; /* steps left; at 0 the review gives up, and reports nothing */

    value_type remembered[MAX_SYMBOLS];
    value_type outer[MAX_SYMBOLS]; /* the fields of packets that can contain this one */
    typed_name *names;             /* in scope, the latest last */
    size_t name_count;
    const layout *packet;
    const game_command *sender; /* while a command builds `packet` */
    bool encoding;
    value_type **nested_scopes; /* for each packet, the names in scope at its `packets` field */
    bool learned;               /* this pass found a type that the earlier passes had not */
    int depth;

    id_map checks;
} reviewer;

static inline bool type_known(value_type type)
{
    return type.number || type.text;
}

/* Returns whether `into` gained anything. */
bool type_merge(value_type *into, value_type more);

/* False once the budget is used up. */
bool reviewer_spend(reviewer *self, size_t steps);
/* A name's type, from all that is in scope, or from only the names at or after `floor`. */
value_type reviewer_type_of(const reviewer *self, symbol name);
value_type reviewer_type_since(const reviewer *self, symbol name, size_t floor);
/* The type after `as LABELS`. `labels` may be NULL. */
value_type reviewer_with_labels(const reviewer *self, value_type type, const label_set *labels);

/* `subject` is the address of what was checked. A group's step is checked at each use of the group,
 * and is reported only if it fails at all of them. */
void reviewer_pass(reviewer *self, const void *subject);
void reviewer_fail(reviewer *self, const void *subject, int line, bool is_error, const char *format,
                   ...) PT_PRINTF(5, 6);
bool reviewer_has_passed(const reviewer *self, const void *subject);
/* Adds the checks that never passed to `findings`. False if any is more than a warning. */
bool reviewer_report(reviewer *self, const char *path, words *findings);
void reviewer_free(reviewer *self);

#endif
