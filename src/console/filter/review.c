#include "console/filter/review.h"

#include <string.h>

#include "app/xalloc.h"
#include "base/fold.h"
#include "base/parse.h"
#include "base/text.h"
#include "console/filter/tree.h"
#include "console/table/record_columns.h"

enum { MAX_FINDINGS = 8 };

typedef struct review {
    const filter *whole;
    row_kind kind;
    const session_mirror *session; /* may be NULL */
    words *findings;
} review;

static void add_finding(const review *self, const char *text)
{
    for (size_t i = 0; i < self->findings->count; i++)
        if (strstr(self->findings->items[i], text))
            return;
    *PUSH(self->findings->items, self->findings->count) = xstrdup(text);
}

/* Iterates over the peers, or over the events or packets from the newest. Start with NULL. */
static const void *next_row(const review *self, const void *row)
{
    const mirror_feed *feed = self->session ? feed_of(self->session, self->kind) : NULL;
    if (feed)
        return mirror_feed_find(feed, row ? ((const mirror_event *)row)->id - 1 : feed->last);
    if (!self->session || self->kind != ROWS_PEERS)
        return NULL;
    return row ? id_map_next(row) : id_map_first(&self->session->peers);
}

/* Without a session, any word counts: the author of an alert has no table in which to notice that
 * "150 millis" matches nothing. */
static bool resembles_unit(const review *self, const char *text)
{
    char word[PT_MAX_NAME + 1];
    text_clean(word, sizeof word, text, strcspn(text, ",;."));
    return is_unit_word(word) || (!self->session && self->kind != ROWS_SESSIONS);
}

/* Leaves out the records' untyped columns, such as "owner", which a game may well use too. */
static bool is_column_name(row_kind kind, const char *name)
{
    const column *found = column_find_builtin(kind, name);
    return found && (kind == ROWS_PEERS || found->type != COLUMN_ANY);
}

/* Fails for a plain word that was probably meant as a keyword, a unit or a column. */
static bool check_word(const review *self, size_t position, pt_error *why)
{
    const term *one = self->whole->terms[position];
    const term *before = position > 0 ? self->whole->terms[position - 1] : NULL;
    bool after_term = before && before->op != PLAIN_TEXT;
    if (one->quoted)
        return true;
    if (self->whole->count > 1 && list_find("and,or,not,&&,||", one->text) >= 0)
        return fail(why, "\"%s\" joins nothing here, so it is looked for as text", one->text);
    if (after_term && list_find("&,|,!,xor,nor,but", one->text) >= 0)
        return fail(why, "\"%s\" is looked for as text; join terms with and, or and not",
                    one->text);
    if (after_term && before->is_number && resembles_unit(self, one->text))
        return fail(
            why,
            "\"%s\" is not a unit of %s, so it is looked for as text; if that is meant, quote it",
            one->text, before->name);
    bool has_prose = self->kind != ROWS_PEERS && self->kind != ROWS_RECORDS;
    if (!has_prose && strlen(one->text) > 2 && is_column_name(self->kind, one->text) &&
        list_find("host,silent", one->text) < 0)
        return fail(why,
                    "\"%s\" is looked for as text; to compare that column, add a sign and a value",
                    one->text);
    return true;
}

static bool check_type(const review *self, const term *one, pt_error *why)
{
    buffer names = {0};
    for (size_t i = 0; i < PT_MAX_TYPES; i++)
        if (self->session->types[i])
            buffer_printf(&names, "%s,", self->session->types[i]->name);
    pt_field types = {.kind = PT_ENUM, .choices = buffer_text(&names)};
    bool possible = names.size ? field_value_possible(one, &types, why)
                               : fail(why, "this session has no record types");
    buffer_free(&names);
    return possible;
}

/* A game can add values of its own, so this also checks the rows. */
static bool check_usual(const review *self, const term *one, pt_error *why)
{
    suggestion hint = {.typed = one->text};
    cell_source at = {.session = self->session};
    if (list_find(one->builtin.usual, one->text) >= 0)
        return true;
    suggest_list(&hint, one->builtin.usual);
    while ((at.row = next_row(self, at.row))) {
        pt_value value = column_value(&one->builtin, &at);
        if (value.kind == PT_TEXT && fold_equal(value.as.text, one->text))
            return true;
        if (value.kind == PT_TEXT)
            suggest(&hint, value.as.text);
    }
    if (hint.text[0])
        return fail(why, "there is no %s \"%s\" so far%s", one->name, one->text, hint.text);
    if (!*one->builtin.usual)
        return true;
    return fail(why, "there is no %s \"%s\" so far; the usual ones are %s", one->name, one->text,
                one->builtin.usual);
}

static bool check_builtin(const review *self, const term *one, pt_error *why)
{
    if (!builtin_value_possible(one, why))
        return false;
    if (one->builtin.type == COLUMN_TIME && one->is_number)
        return fail(why, "%s is a time, such as " TIME_RANGE_FORMS, one->name);
    if (self->session && self->kind == ROWS_RECORDS && strcmp(one->builtin.key, "type") == 0)
        return check_type(self, one, why);
    if (one->builtin.usual && !one->is_null && (one->op == EQUALS || one->op == DIFFERS))
        return check_usual(self, one, why);
    return true;
}

/* Checks a name that is not built in, when there is no session to look it up in. */
static bool check_unknown_name(const review *self, const term *one, pt_error *why)
{
    suggestion hint = {.typed = one->name};
    bool for_peers = self->kind == ROWS_PEERS;
    if (strchr(one->name, '.'))
        return one->detail.value || column_plausible(&one->field, why);
    if (is_column_name(for_peers ? ROWS_RECORDS : ROWS_PEERS, one->name) &&
        list_find("name,state,time,slot,host", one->name) < 0)
        return fail(why, "\"%s\" is a column of %s; did you mean to add rows = %s?", one->name,
                    for_peers ? "records" : "peers", for_peers ? "records" : "peers");
    columns_suggest(&hint, self->kind);
    if (hint.text[0])
        return fail(why, "\"%s\" is not a column, and matches only if the game has that name%s",
                    one->name, hint.text);
    if (!for_peers)
        return true;
    return fail(why,
                "\"%s\" is not a column, and matches only if the game has that name; if it has, "
                "write TYPE.%s or detail.%s",
                one->name, one->name, one->name);
}

/* The result of looking a term's name up in the session. */
typedef struct lookup {
    bool found, possible;
    suggestion hint;
    pt_error *why;
} lookup;

static void look_up_field(const review *self, const term *one, const column *wanted, lookup *out)
{
    for (size_t i = 0; i < PT_MAX_TYPES; i++) {
        const record_type *type = self->session->types[i];
        int position = type ? column_field_of(wanted, type) : -1;
        out->found |= position >= 0;
        if (position >= 0 && column_axis_of(wanted, type) >= 0)
            out->possible |= field_value_possible(one, &(pt_field){.kind = PT_FLOAT}, out->why);
        else if (position >= 0)
            out->possible |= field_value_possible(one, &type->fields[position], out->why);
        for (size_t j = 0; type && j < type->count; j++)
            suggest(&out->hint, type->fields[j].name);
    }
}

static void look_up_detail(const review *self, const term *one, lookup *out)
{
    const char *name = strchr(one->detail.key, '.') + 1;
    for (const void *row = NULL; !out->possible && (row = next_row(self, row));) {
        const pairs *details = self->kind == ROWS_PEERS ? &((const mirror_peer *)row)->details
                                                        : &((const mirror_event *)row)->details;
        const pt_value *value = pairs_find(details, name);
        out->found |= value != NULL;
        out->possible |=
            value && field_value_possible(one, &(pt_field){.kind = value->kind}, out->why);
        for (size_t i = 0; i < details->count; i++)
            suggest(&out->hint, details->items[i].name);
    }
}

static bool check_game_data(const review *self, const term *one, pt_error *why)
{
    const char *dot = strchr(one->name, '.');
    lookup seen = {.hint.typed = dot ? dot + 1 : one->name, .why = why};
    if (!dot)
        columns_suggest(&seen.hint, self->kind);
    if (one->field.value && (!dot || !one->detail.value))
        look_up_field(self, one, &one->field, &seen);
    if (one->detail.value && self->kind == ROWS_RECORDS)
        look_up_field(self, one, &one->detail, &seen);
    else if (one->detail.value)
        look_up_detail(self, one, &seen);
    if (seen.found)
        return seen.possible;
    const column *ranked = column_find_builtin(self->kind, one->name);
    if (ranked && ranked->ranked) /* the value is not one of its ranks */
        return field_value_possible(one, &(pt_field){.kind = PT_ENUM, .choices = ranked->values},
                                    why);
    if (!one->detail.value && dot)
        return column_in_session(&one->field, self->session, why);
    if (self->kind == ROWS_RECORDS)
        return fail(why, "this session has no column or field \"%s\"%s", seen.hint.typed,
                    seen.hint.text);
    if (self->kind == ROWS_EVENTS && list_find(EVENT_DETAILS, seen.hint.typed) >= 0)
        return true;
    /* Details come and go, so a missing detail.NAME is reported only if a similar name exists. */
    if (dot && !seen.hint.text[0])
        return true;
    const char *what = dot                ? "detail"
                       : one->field.value ? "column, field or detail"
                                          : "column or detail";
    return fail(why, "this session has no %s \"%s\" so far%s", what, seen.hint.typed,
                seen.hint.text);
}

static bool check_term(const review *self, size_t position, pt_error *why)
{
    term *one = self->whole->terms[position];
    if (!one->quoted && (fold_starts_with(one->text, "“") || fold_starts_with(one->text, "‘")))
        return fail(why, "a curly quote is looked for as text; use straight quotes");
    if (one->op == PLAIN_TEXT)
        return check_word(self, position, why);
    if (one->builtin.value && !term_names_game_data(one, self->kind, self->session))
        return check_builtin(self, one, why);
    return self->session ? check_game_data(self, one, why) : check_unknown_name(self, one, why);
}

static void find_conflicts(const review *self, conflict_search *search, const node *part)
{
    if (part->kind == NODE_ALL && part->count > 1 && !conflict_free(search, part)) {
        add_finding(self, search->why.text);
        return;
    }
    for (size_t i = 0; i < part->count; i++)
        find_conflicts(self, search, &part->children[i]);
}

filter_verdict filter_review(const filter *self, const session_mirror *session, words *findings)
{
    pt_error why;
    if (!self)
        return FILTER_SOUND;
    const review state = {
        .whole = self, .kind = self->kind, .session = session, .findings = findings};
    conflict_search search = {.kind = self->kind, .any_game = true};
    bool possible = conflict_free(&search, &self->root);
    if (!possible) {
        error_prefix(&search.why, "it can never match: ");
        add_finding(&state, search.why.text);
    }
    for (size_t i = 0; i < self->count && findings->count < MAX_FINDINGS; i++)
        if (!check_term(&state, i, &why))
            add_finding(&state, why.text);
    find_conflicts(&state, &(conflict_search){.kind = self->kind, .session = session}, &self->root);
    if (!possible)
        return FILTER_IMPOSSIBLE;
    return findings->count > 0 ? FILTER_DOUBTFUL : FILTER_SOUND;
}

filter_verdict filter_first_finding(const filter *self, const session_mirror *session,
                                    pt_error *out)
{
    words findings = {0};
    filter_verdict verdict = filter_review(self, session, &findings);
    if (verdict != FILTER_SOUND)
        error_set(out, "%s", findings.items[0]);
    words_free(&findings);
    return verdict;
}
