#include "console/filter/subject.h"

#include <ctype.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/util.h"
#include "base/words.h"
#include "console/filter/tree.h"

enum { SCORE_MISSPELT = 1, SCORE_KNOWN = 100 };

static bool names_event_detail(const term *one, const session_mirror *session)
{
    const char *name = strchr(one->detail.key, '.') + 1;
    const mirror_event *event;
    for (pt_id id = session->events.last; (event = mirror_feed_find(&session->events, id)); id--)
        if (pairs_find(&event->details, name))
            return true;
    return list_find(EVENT_DETAILS, name) >= 0;
}

static bool is_misspelt(row_kind kind, const char *name, const session_mirror *session)
{
    suggestion hint = {.typed = name};
    columns_suggest(&hint, kind);
    for (size_t i = 0; kind == ROWS_RECORDS && i < PT_MAX_TYPES; i++)
        for (size_t j = 0; session->types[i] && j < session->types[i]->count; j++)
            suggest(&hint, session->types[i]->fields[j].name);
    return hint.text[0] != '\0';
}

static int score_name(row_kind kind, const char *name, size_t size, const session_mirror *session)
{
    term one = {0};
    text_clean(one.name, sizeof one.name, name, size);
    bool resolved = term_resolve_name(kind, &one, NULL);
    if (resolved && (one.builtin.value || term_names_game_data(&one, kind, session)))
        return SCORE_KNOWN;
    if (resolved && kind == ROWS_EVENTS && one.detail.value && names_event_detail(&one, session))
        return SCORE_KNOWN;
    return is_misspelt(kind, one.name, session) ? SCORE_MISSPELT : 0;
}

static int score_text(row_kind kind, const char *at, const session_mirror *session)
{
    int score = 0;
    comparison unused;
    while (at && *at) {
        size_t size = 0;
        while (isalnum((unsigned char)at[size]) || (at[size] && strchr("_.*", at[size])))
            size++;
        if (size > 0 && operator_at(skip_spaces(at + size), &unused) > 0)
            score += score_name(kind, at, size, session);
        at = *at == '"' ? quoted_take(at, NULL) : at + MAX(size, 1);
    }
    return score;
}

row_kind filter_guess_kind(const char *text, const session_mirror *session)
{
    const row_kind kinds[] = {ROWS_EVENTS, ROWS_RECORDS, ROWS_PEERS};
    row_kind best = ROWS_EVENTS;
    int best_score = 0;
    for (size_t i = 0; i < COUNT(kinds); i++) {
        int score = score_text(kinds[i], text, session);
        best = score > best_score ? kinds[i] : best;
        best_score = MAX(best_score, score);
    }
    return best;
}

static const char *required_in(const node *part, const char *key)
{
    if (part->kind == NODE_TERM)
        return part->leaf->op == EQUALS && strcmp(part->leaf->builtin.key, key) == 0 &&
                       !part->leaf->field.value && !part->leaf->detail.value
                   ? part->leaf->text
                   : NULL;
    const char *value = NULL;
    bool needs_all = part->kind == NODE_ALL || (part->kind == NODE_ANY && part->count == 1);
    for (size_t i = 0; needs_all && !value && i < part->count; i++)
        value = required_in(&part->children[i], key);
    return value;
}

const char *filter_required_value(const filter *self, const char *key)
{
    return self ? required_in(&self->root, key) : NULL;
}

bool filter_has_plain_words(const filter *self)
{
    for (size_t i = 0; self && i < self->count; i++)
        if (self->terms[i]->op == PLAIN_TEXT)
            return true;
    return false;
}

static bool is_worth_showing(const filter *self, size_t position)
{
    const term *one = self->terms[position];
    for (size_t i = 0; i < position; i++)
        if (name_equal(self->terms[i]->name, one->name))
            return false;
    const char *naming = self->kind == ROWS_PEERS ? "id,name" : "id,type,owner";
    return one->op != PLAIN_TEXT && list_find(naming, one->name) < 0;
}

void filter_append_values(const filter *self, const cell_source *at, buffer *out)
{
    const char *separator = "";
    for (size_t i = 0; self && i < self->count; i++) {
        const term *one = self->terms[i];
        const column *const meanings[] = {&one->field, &one->detail, &one->builtin};
        for (size_t j = 0; j < COUNT(meanings) && is_worth_showing(self, i); j++) {
            if (!meanings[j]->value || column_value(meanings[j], at).kind == PT_NONE)
                continue;
            buffer_printf(out, "%s%s ", separator, one->name);
            column_format(meanings[j], at, out);
            separator = ", ";
            break;
        }
    }
}
