/* What the files that review a game profile share. The review walks each packet as the decoder
 * would, and each command as it would be run, and tracks what every name can be. */
#ifndef GAME_REVIEW_REVIEWER_H
#define GAME_REVIEW_REVIEWER_H

#include "base/idmap.h"
#include "game/lang/compiler.h"

/* What a value can be. Zeroed, it is never known. */
typedef struct shape {
    bool number, text;
    uint64_t labels; /* a bit for each label set; a set past the last bit counts as text */
} shape;

typedef struct named_shape {
    symbol name;
    shape is;
    const step *from; /* NULL unless a step named it */
} named_shape;

typedef struct reviewer {
    const compiler *source;
    const game_profile *profile;
    size_t budget; /* steps left; at 0 the review gives up, and reports nothing */

    shape remembered[MAX_SYMBOLS];
    shape outer[MAX_SYMBOLS]; /* the fields of packets that can hold this one */
    named_shape *names;       /* in scope, the latest last */
    size_t name_count;
    const layout *packet;
    const game_command *sender; /* while a command builds `packet` */
    bool building;

    id_map checks;
} reviewer;

static inline bool shape_known(shape is)
{
    return is.number || is.text;
}

/* review_walk.c */
void review_walk(reviewer *self);
shape shape_of_name(const reviewer *self, symbol name);
/* The shape as `as LABELS` leaves it. `labels` may be NULL. */
shape shape_with_labels(const reviewer *self, shape is, const label_set *labels);

/* review_checks.c: judges a step against the names in scope. `is` is a field's own shape. */
void review_step(reviewer *self, const step *one);
void review_field_value(reviewer *self, const step *field, shape is);

/* review_references.c: what needs no scope, once the walks are over. */
void review_references(reviewer *self, const ini_file *file);

/* review.c. A group's step is met once for each use, and is reported only if it fails in all.
 * `subject` is the address of what was checked. */
void check_passed(reviewer *self, const void *subject);
void check_failed(reviewer *self, const void *subject, int line, bool certain, const char *format,
                  ...) PT_PRINTF(5, 6);
bool check_has_passed(const reviewer *self, const void *subject);

#endif
