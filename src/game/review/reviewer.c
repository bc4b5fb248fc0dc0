#include "game/review/reviewer.h"

#include <stdlib.h>

#include "app/xalloc.h"

enum { LABEL_BITS = 64, MAX_FINDINGS = 20 };

typedef struct check {
    id_entry entry;
    bool passed, is_error;
    int line;
    buffer text;
} check;

bool type_merge(value_type *into, value_type more)
{
    bool grows =
        more.number > into->number || more.text > into->text || more.labels & ~into->labels;
    *into = (value_type){.number = into->number || more.number,
                         .text = into->text || more.text,
                         .labels = into->labels | more.labels};
    return grows;
}

bool reviewer_spend(reviewer *self, size_t steps)
{
    self->budget -= MIN(self->budget, steps);
    return self->budget > 0;
}

value_type reviewer_type_since(const reviewer *self, symbol name, size_t floor)
{
    value_type type = {0};
    for (size_t i = floor; i < self->name_count; i++)
        if (self->names[i].name == name)
            type_merge(&type, self->names[i].type);
    return type;
}

value_type reviewer_type_of(const reviewer *self, symbol name)
{
    value_type type = reviewer_type_since(self, name, 0);
    type_merge(&type, self->remembered[name]);
    type_merge(&type, self->outer[name]);
    return type;
}

value_type reviewer_with_labels(const reviewer *self, value_type type, const label_set *labels)
{
    if (!labels)
        return type;
    ptrdiff_t position = labels - self->profile->label_sets;
    type.text |= position >= LABEL_BITS;
    type.labels = position < LABEL_BITS ? 1ULL << position : 0;
    return type;
}

static check *find_check(reviewer *self, const void *subject)
{
    check *found = id_map_find(&self->checks, (uintptr_t)subject);
    return found ? found : xcheck(id_map_create(&self->checks, (uintptr_t)subject, sizeof *found));
}

void reviewer_pass(reviewer *self, const void *subject)
{
    find_check(self, subject)->passed = true;
}

bool reviewer_has_passed(const reviewer *self, const void *subject)
{
    const check *found = id_map_find(&self->checks, (uintptr_t)subject);
    return found && found->passed;
}

void reviewer_fail(reviewer *self, const void *subject, int line, bool is_error, const char *format,
                   ...)
{
    check *failed = find_check(self, subject);
    failed->line = line;
    failed->is_error = is_error;
    buffer_truncate(&failed->text, 0);
    BUFFER_PRINT_ARGUMENTS(&failed->text, format);
}

static check *first_failure(const reviewer *self)
{
    check *first = NULL;
    for (check *one = id_map_first(&self->checks); one; one = id_map_next(one))
        if (!one->passed && (!first || one->line < first->line))
            first = one;
    return first;
}

bool reviewer_report(reviewer *self, const char *path, words *findings)
{
    bool ok = true;
    for (const check *one = id_map_first(&self->checks); one; one = id_map_next(one))
        ok &= one->passed || !one->is_error;
    for (check *next; findings->count < MAX_FINDINGS && (next = first_failure(self));) {
        *PUSH(findings->items, findings->count) =
            xformat("%s:%d: %s%s", path, next->line,
                    next->is_error ? "" : "warning: ", buffer_text(&next->text));
        next->passed = true;
    }
    return ok;
}

void reviewer_free(reviewer *self)
{
    for (check *one; (one = id_map_first(&self->checks));) {
        id_map_remove(&self->checks, &one->entry);
        buffer_free(&one->text);
        free(one);
    }
    free(self->names);
    free(self);
}
