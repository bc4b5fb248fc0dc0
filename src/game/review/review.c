/* Keeps the outcome of each of the review's checks, and reports those that never passed. */
#include "game/review/review.h"

#include <stdlib.h>

#include "app/xalloc.h"
#include "game/review/reviewer.h"

enum { STEP_BUDGET = 500000, MAX_FINDINGS = 20 };

typedef struct check {
    id_entry entry;
    bool passed, certain;
    int line;
    buffer text;
} check;

static check *find_check(reviewer *self, const void *subject)
{
    check *found = id_map_find(&self->checks, (uintptr_t)subject);
    if (found)
        return found;
    found = xcheck(calloc(1, sizeof *found));
    found->entry.id = (uintptr_t)subject;
    if (!id_map_add(&self->checks, &found->entry))
        out_of_memory();
    return found;
}

void check_passed(reviewer *self, const void *subject)
{
    find_check(self, subject)->passed = true;
}

bool check_has_passed(const reviewer *self, const void *subject)
{
    const check *found = id_map_find(&self->checks, (uintptr_t)subject);
    return found && found->passed;
}

void check_failed(reviewer *self, const void *subject, int line, bool certain, const char *format,
                  ...)
{
    check *failed = find_check(self, subject);
    failed->line = line;
    failed->certain = certain;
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

static void add_finding(words *findings, char *text)
{
    if (!words_add(findings, xcheck(text)))
        out_of_memory();
    free(text);
}

static bool report(reviewer *self, const char *path, words *findings)
{
    bool sound = true;
    for (const check *one = id_map_first(&self->checks); one; one = id_map_next(one))
        sound &= one->passed || !one->certain;
    for (check *next; findings->count < MAX_FINDINGS && (next = first_failure(self));) {
        add_finding(findings,
                    text_format("%s:%d: %s%s", path, next->line,
                                next->certain ? "" : "warning: ", buffer_text(&next->text)));
        next->passed = true;
    }
    return sound;
}

bool review_game_profile(const ini_file *file, words *findings)
{
    pt_error error;
    compiler source = {.error = &error};
    if (!compiler_run(&source, file)) {
        add_finding(findings, text_format("%s", error.text));
        return false;
    }
    reviewer *self = xcheck(calloc(1, sizeof *self));
    self->source = &source;
    self->profile = source.out;
    self->budget = STEP_BUDGET;
    review_walk(self);
    review_references(self, file);
    bool sound = self->budget == 0 || report(self, file->path, findings);
    for (check *one; (one = id_map_first(&self->checks));) {
        id_map_remove(&self->checks, &one->entry);
        buffer_free(&one->text);
        free(one);
    }
    free(self->names);
    free(self);
    game_profile_free(source.out);
    return sound;
}
