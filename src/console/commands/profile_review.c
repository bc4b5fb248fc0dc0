#include "console/commands/profile_review.h"

#include "app/xalloc.h"
#include "base/parse.h"
#include "base/suggest.h"
#include "console/commands/actions.h"
#include "console/filter/review.h"
#include "console/filter/sorted_rows.h"

static void warn(words *warnings, const ini_section *section, const char *key, const char *text)
{
    *PUSH(warnings->items, warnings->count) =
        xformat("%s:%d: warning: %s", section->path, ini_find(section, key)->line, text);
}

static bool review_alert(const profile_alert *alert, words *warnings, pt_error *error)
{
    words findings = {0};
    if (alert->span_doubt)
        return ini_fail(error, alert->section, ini_find(alert->section, "for")->line, "%s",
                        alert->span_doubt);
    int line = ini_find(alert->section, "when")->line;
    filter *condition = filter_parse((row_kind)alert->rows, alert->when, error);
    if (!condition)
        return ini_blame(error, alert->section, line);
    bool possible = filter_review(condition, NULL, &findings) != FILTER_IMPOSSIBLE;
    if (!possible)
        (void)ini_fail(error, alert->section, line, "%s", findings.items[0]);
    for (size_t i = 0; possible && i < findings.count; i++)
        warn(warnings, alert->section, "when", findings.items[i]);
    words_free(&findings);
    filter_free(condition);
    return possible;
}

static void review_columns(const profile *self, const char *key, const char *list, words *warnings)
{
    char item[2 * COLUMN_KEY_SIZE];
    sort_order named;
    pt_error why;
    while (list_next(&list, item, sizeof item))
        if (sort_parse(ROWS_PEERS, item, &named, NULL) && !column_plausible(&named.by, &why))
            warn(warnings, ini_find_section(&self->file, "peers"), key, why.text);
}

/* Warns only of a likely typo, because the default may be an address or a local session. */
static void review_default(const profile *self, words *warnings)
{
    suggestion hint = {.typed = self->default_session};
    pt_error why;
    if (!self->default_session || profile_find_session(self, self->default_session))
        return;
    for (size_t i = 0; i < self->session_count; i++)
        suggest(&hint, self->sessions[i].name);
    if (!hint.text[0])
        return;
    error_set(&why, "there is no [session %s]%s", self->default_session, hint.text);
    warn(warnings, ini_find_section(&self->file, "console"), "default", why.text);
}

/* Warns only of a likely typo, because the macro may run one of the game's commands. */
static void review_macro(const profile_macro *macro, words *warnings)
{
    words line;
    pt_error why;
    if (!words_split(macro->run, &line, NULL) || line.count == 0)
        return;
    suggestion hint = {.typed = line.items[0]};
    for (const action *known = actions; known->name; known++)
        suggest(&hint, known->name);
    if (!action_find(hint.typed) && hint.text[0]) {
        error_set(&why, "\"%s\" works only if the game has such a command%s", hint.typed,
                  hint.text);
        warn(warnings, macro->section, "run", why.text);
    }
    if (line.count > 2 && name_equal(hint.typed, "ban") &&
        duration_is_ambiguous(line.items[2], &why))
        warn(warnings, macro->section, "run", why.text);
    words_free(&line);
}

bool profile_review(const profile *self, words *warnings, pt_error *error)
{
    review_default(self, warnings);
    review_columns(self, "columns", self->peers.columns, warnings);
    review_columns(self, "sort", self->peers.sort, warnings);
    for (size_t i = 0; i < self->macro_count; i++)
        review_macro(&self->macros[i], warnings);
    for (size_t i = 0; i < self->alert_count; i++)
        if (!review_alert(&self->alerts[i], warnings, error))
            return false;
    return true;
}
