#include "console/filter/filter.h"

#include <math.h>
#include <string.h>

#include "base/fold.h"
#include "console/filter/tree.h"
#include "wire/value.h"

static const char *folded(const filter *self, const char *text)
{
    buffer_truncate(&self->scratch[1], 0);
    fold_append(&self->scratch[1], text);
    return buffer_text(&self->scratch[1]);
}

static const char *folded_cell(const filter *self, const column *subject, const cell_source *at)
{
    buffer_truncate(&self->scratch[0], 0);
    column_format(subject, at, &self->scratch[0]);
    return folded(self, buffer_text(&self->scratch[0]));
}

static bool equal_but_for_spaces(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static bool starts_with_words(const char *text, const char *start)
{
    size_t size = strlen(start);
    return strncmp(text, start, size) == 0 && (text[size] == '\0' || text[size] == ' ');
}

/* A term equals a value if it matches the exact number, or the rounded text of the cell. */
static bool is_equal(const filter *self, const term *wanted, const column *subject,
                     const pt_value *value, const cell_source *at)
{
    double number;
    if (wanted->is_silence)
        return starts_with_words(folded_cell(self, subject, at), wanted->folded);
    if (value->kind == PT_TEXT)
        return strcmp(folded(self, value->as.text), wanted->folded) == 0;
    if (value->kind == PT_BOOL && wanted->is_bool)
        return wanted->flag == value->as.flag;
    if (wanted->is_number && value->kind != PT_BOOL && value_number(value, &number) &&
        number == wanted->number)
        return true;
    if (wanted->has_unit)
        return equal_but_for_spaces(folded_cell(self, subject, at), wanted->folded);
    bool digits_differ = value->kind == PT_FLOAT || strcmp(subject->key, "hex") == 0;
    return (!wanted->is_number || digits_differ) &&
           strcmp(folded_cell(self, subject, at), wanted->folded) == 0;
}

static bool value_fits(const filter *self, const term *wanted, const column *subject,
                       const pt_value *value, const cell_source *at)
{
    double number;
    if (looks_for_part(wanted->op))
        return (strstr(folded_cell(self, subject, at), wanted->folded) != NULL) ==
               (wanted->op == CONTAINS);
    if (!is_ordering(wanted->op))
        return is_equal(self, wanted, subject, value, at) == (wanted->op == EQUALS);
    return wanted->is_number && value_number(value, &number) && !isnan(number) &&
           order_fits(wanted->op, (number > wanted->number) - (number < wanted->number));
}

static bool builtin_value_fits(const filter *self, const term *wanted, const cell_source *at)
{
    const column *subject = &wanted->builtin;
    pt_value value =
        (wanted->is_time && subject->time ? subject->time : subject->value)(subject, at);
    if (wanted->is_null && (value.kind == PT_NONE || value.kind == PT_BOOL))
        return (value.kind == PT_NONE || !value.as.flag) == (wanted->op == EQUALS);
    if (value.kind == PT_NONE)
        return false;
    if (wanted->is_time)
        return order_fits(wanted->op, time_range_compare(value.as.integer, &wanted->time));
    return value_fits(self, wanted, subject, &value, at);
}

static bool term_holds(const filter *self, term *wanted, const cell_source *at)
{
    const column *const game_data[] = {&wanted->field, &wanted->detail};
    for (size_t i = 0; i < 2; i++) {
        pt_value value = game_data[i]->value ? column_value(game_data[i], at) : pt_none();
        if (value.kind != PT_NONE)
            return value_fits(self, wanted, game_data[i], &value, at);
    }
    return wanted->builtin.value && !term_names_game_data(wanted, self->kind, at->session) &&
           builtin_value_fits(self, wanted, at);
}

static bool text_appears(const filter *self, const term *wanted, const cell_source *at)
{
    if (self->kind == ROWS_RECORDS && at->fields && !wanted->form.has_space)
        return record_contains(self, wanted, at);
    for (const column *subject = columns_of(self->kind); subject->key[0]; subject++)
        if (subject->searched && strstr(folded_cell(self, subject, at), wanted->folded))
            return true;
    return false;
}

static bool node_holds(const filter *self, const node *part, const cell_source *at)
{
    if (part->kind == NODE_TERM)
        return part->leaf->op == PLAIN_TEXT ? text_appears(self, part->leaf, at)
                                            : term_holds(self, part->leaf, at);
    if (part->kind == NODE_NOT)
        return !node_holds(self, part->children, at);
    bool decisive = part->kind == NODE_ANY;
    for (size_t i = 0; i < part->count; i++)
        if (node_holds(self, &part->children[i], at) == decisive)
            return decisive;
    return !decisive;
}

bool filter_matches(const filter *self, const cell_source *at)
{
    return !self || node_holds(self, &self->root, at);
}

bool filter_needs_records(const filter *self)
{
    for (size_t i = 0; self && i < self->count; i++)
        if (self->terms[i]->field.value)
            return true;
    return self && self->kind == ROWS_RECORDS;
}

bool filter_has_empty_term(const filter *self)
{
    for (size_t i = 0; i < self->count; i++)
        if (!*self->terms[i]->text && self->terms[i]->op != EQUALS)
            return true;
    return false;
}

bool filter_uses(const filter *self, const char *key)
{
    for (size_t i = 0; self && i < self->count; i++)
        if (strcmp(self->terms[i]->builtin.key, key) == 0)
            return true;
    return false;
}
