/* Finds terms that contradict each other, by a backtracking search over a filter's `or`s. */
#include <string.h>

#include "base/parse.h"
#include "base/util.h"
#include "console/filter/tree.h"

enum { MAX_STEPS = 2000 };

/* A linked list, on the stack, of nodes that must be true or must be false. */
typedef struct constraint {
    const node *part;
    bool holds;
    size_t from; /* its children before this index are already handled */
    const struct constraint *next;
} constraint;

static bool is_surely_builtin(const conflict_search *search, term *one)
{
    if (!one->builtin.value || (!one->field.value && !one->detail.value))
        return one->builtin.value;
    return !search->any_game && !term_names_game_data(one, search->kind, search->session);
}

static bool same_subject(const conflict_search *search, term *a, term *b)
{
    if (is_surely_builtin(search, a) && is_surely_builtin(search, b))
        return strcmp(a->builtin.key, b->builtin.key) == 0;
    return name_equal(a->name, b->name);
}

/* An = with a fraction or a unit is not exact: it also matches values that round to it. */
static bool is_exact_number(const term *one)
{
    bool rounded = one->has_unit || strchr(one->text, '.');
    return one->is_number && (is_ordering(one->op) || (one->op == EQUALS && !rounded));
}

static bool number_fits(const constraint *wanted, double number)
{
    const term *one = wanted->part->leaf;
    return order_fits(one->op, (number > one->number) - (number < one->number)) == wanted->holds;
}

/* `first` is true, so the value is not null. Only <, >, <= or >= proves that it is a number. */
static bool ranges_exclude(const constraint *first, const constraint *second)
{
    const term *a = first->part->leaf;
    const term *b = second->part->leaf;
    if (!is_exact_number(a) || !is_exact_number(b) || !(second->holds || is_ordering(a->op)))
        return false;
    const double trials[] = {a->number, b->number, a->number / 2 + b->number / 2, -1e308, 1e308};
    for (size_t i = 0; i < COUNT(trials); i++)
        if (number_fits(first, trials[i]) && number_fits(second, trials[i]))
            return false;
    return true;
}

/* Numbers, booleans and times have several spellings, and a silent peer matches two states. */
static bool has_one_spelling(const term *one)
{
    return one->op == EQUALS && !one->is_number && !one->is_bool && !one->is_time &&
           !one->is_null && !one->is_silence;
}

static bool type_lacks_field(const conflict_search *search, const term *type, const term *other)
{
    if (!search->session || search->kind != ROWS_RECORDS || type->op != EQUALS ||
        strcmp(type->builtin.key, "type") != 0 || !other->field.value || other->detail.value)
        return false;
    for (size_t i = 0; i < PT_MAX_TYPES; i++) {
        const record_type *known = search->session->types[i];
        if (known && name_equal(known->name, type->text) &&
            column_field_of(&other->field, known) >= 0)
            return false;
    }
    return true;
}

static bool excludes(conflict_search *search, const constraint *first, const constraint *second)
{
    term *a = first->part->leaf;
    term *b = second->part->leaf;
    if (!first->holds)
        return false;
    if (second->holds && type_lacks_field(search, a, b)) {
        if (!search->why.text[0])
            error_set(&search->why, "%s has no field \"%s\"", a->text, b->name);
        return true;
    }
    if (!same_subject(search, a, b))
        return false;
    bool same_value = strcmp(a->folded, b->folded) == 0 && a->is_null == b->is_null;
    bool opposite = (a->op == EQUALS && b->op == DIFFERS) || (a->op == CONTAINS && b->op == LACKS);
    if (same_value && (second->holds ? opposite : a->op == b->op))
        return true;
    bool words_differ =
        has_one_spelling(a) && has_one_spelling(b) && strcmp(a->folded, b->folded) != 0;
    return (second->holds && words_differ) || ranges_exclude(first, second);
}

static bool fits_with(conflict_search *search, const constraint *added, const constraint *assumed)
{
    if (search->any_game && added->holds && added->part->leaf->never_holds)
        return builtin_value_possible(added->part->leaf, search->why.text[0] ? NULL : &search->why);
    for (; assumed; assumed = assumed->next) {
        if (!excludes(search, assumed, added) && !excludes(search, added, assumed))
            continue;
        if (!search->why.text[0])
            error_set(&search->why, "%s%s and %s%s cannot both hold%s",
                      assumed->holds ? "" : "not ", assumed->part->leaf->source,
                      added->holds ? "" : "not ", added->part->leaf->source,
                      assumed->holds && added->holds ? "; did you mean \"or\"?" : "");
        return false;
    }
    return true;
}

/* `assumed` lists the terms that this branch of the search has fixed so far. */
static bool satisfy(conflict_search *self, const constraint *pending, const constraint *assumed)
{
    if (!pending || ++self->steps > MAX_STEPS)
        return true;
    const node *part = pending->part;
    if (part->kind == NODE_TERM) {
        constraint added = {.part = part, .holds = pending->holds, .next = assumed};
        return fits_with(self, &added, assumed) && satisfy(self, pending->next, &added);
    }
    constraint child = {.holds = pending->holds != (part->kind == NODE_NOT), .next = pending->next};
    if (part->kind == NODE_NOT || (part->kind == NODE_ANY) == pending->holds) {
        for (size_t i = 0; i < part->count; i++) {
            child.part = &part->children[i];
            if (satisfy(self, &child, assumed))
                return true;
        }
        return false;
    }
    if (pending->from == part->count)
        return satisfy(self, pending->next, assumed);
    constraint rest = *pending;
    child.part = &part->children[rest.from++];
    child.next = &rest;
    return satisfy(self, &child, assumed);
}

bool conflict_free(conflict_search *search, const node *part)
{
    search->why.text[0] = '\0';
    return satisfy(search, &(constraint){.part = part, .holds = true}, NULL);
}
