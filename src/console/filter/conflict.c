/* Looks for a way to satisfy a filter, by trying each choice that its `or`s offer. */
#include <string.h>

#include "base/parse.h"
#include "base/util.h"
#include "console/filter/tree.h"

enum { MAX_STEPS = 2000 };

/* A list, kept on the stack, of parts that must hold or must fail. */
typedef struct demand {
    const node *part;
    bool holds;
    size_t from; /* its children before this one are dealt with */
    const struct demand *next;
} demand;

static bool is_surely_own(const conflict_search *search, term *one)
{
    if (!one->own.value || (!one->field.value && !one->detail.value))
        return one->own.value;
    return !search->certain && !term_name_is_games(one, search->whole->kind, search->session);
}

static bool same_subject(const conflict_search *search, term *a, term *b)
{
    if (is_surely_own(search, a) && is_surely_own(search, b))
        return strcmp(a->own.key, b->own.key) == 0;
    return name_equal(a->name, b->name);
}

/* A fraction, or a number with a unit, also equals every value that is shown as it. */
static bool is_exact_number(const term *one)
{
    bool rounded = one->has_unit || strchr(one->text, '.');
    return one->is_number && (is_ordering(one->how) || (one->how == EQUALS && !rounded));
}

static bool number_fits(const demand *wanted, double number)
{
    const term *one = wanted->part->leaf;
    const bool fits[] = {[AT_MOST] = number <= one->number,
                         [AT_LEAST] = number >= one->number,
                         [BELOW] = (number < one->number),
                         [ABOVE] = (number > one->number),
                         [EQUALS] = number == one->number};
    return fits[one->how] == wanted->holds;
}

/* `first` must hold, so the value is known. Only an ordering shows that it is a number too. */
static bool ranges_exclude(const demand *first, const demand *second)
{
    const term *a = first->part->leaf;
    const term *b = second->part->leaf;
    if (!is_exact_number(a) || !is_exact_number(b) || !(second->holds || is_ordering(a->how)))
        return false;
    const double trials[] = {a->number, b->number, a->number / 2 + b->number / 2, -1e308, 1e308};
    for (size_t i = 0; i < COUNT(trials); i++)
        if (number_fits(first, trials[i]) && number_fits(second, trials[i]))
            return false;
    return true;
}

/* A number, a switch or a time has several spellings, and a silent peer has two states. */
static bool has_one_spelling(const term *one)
{
    return one->how == EQUALS && !one->is_number && !one->is_switch && !one->is_time &&
           !one->is_null && !one->is_silence;
}

static bool words_exclude(const term *a, const term *b)
{
    return has_one_spelling(a) && has_one_spelling(b) && strcmp(a->folded, b->folded) != 0;
}

static bool type_lacks_field(const conflict_search *search, const term *type, const term *other)
{
    if (!search->session || search->whole->kind != ROWS_RECORDS || type->how != EQUALS ||
        strcmp(type->own.key, "type") != 0 || !other->field.value || other->detail.value)
        return false;
    for (size_t i = 0; i < PT_MAX_TYPES; i++) {
        const record_type *known = search->session->types[i];
        if (known && name_equal(known->name, type->text) &&
            column_field_of(&other->field, known) >= 0)
            return false;
    }
    return true;
}

static bool excludes(conflict_search *search, const demand *first, const demand *second)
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
    bool opposite =
        (a->how == EQUALS && b->how == DIFFERS) || (a->how == CONTAINS && b->how == LACKS);
    if (same_value && (second->holds ? opposite : a->how == b->how))
        return true;
    return (second->holds && words_exclude(a, b)) || ranges_exclude(first, second);
}

static bool fits_with(conflict_search *search, const demand *added, const demand *met)
{
    if (search->certain && added->holds && added->part->leaf->never_holds)
        return own_value_possible(added->part->leaf, search->why.text[0] ? NULL : &search->why);
    for (; met; met = met->next) {
        if (!excludes(search, met, added) && !excludes(search, added, met))
            continue;
        if (!search->why.text[0])
            error_set(&search->why, "%s%s and %s%s cannot both hold%s", met->holds ? "" : "not ",
                      met->part->leaf->source, added->holds ? "" : "not ",
                      added->part->leaf->source,
                      met->holds && added->holds ? "; did you mean \"or\"?" : "");
        return false;
    }
    return true;
}

/* `met` has the terms that this choice has asked for so far. */
static bool satisfy(conflict_search *self, const demand *open, const demand *met)
{
    if (!open || ++self->steps > MAX_STEPS)
        return true;
    const node *part = open->part;
    if (part->kind == NODE_TERM) {
        demand added = {.part = part, .holds = open->holds, .next = met};
        return fits_with(self, &added, met) && satisfy(self, open->next, &added);
    }
    demand child = {.holds = open->holds != (part->kind == NODE_NOT), .next = open->next};
    if (part->kind == NODE_NOT || (part->kind == NODE_ANY) == open->holds) {
        for (size_t i = 0; i < part->count; i++) {
            child.part = &part->children[i];
            if (satisfy(self, &child, met))
                return true;
        }
        return false;
    }
    if (open->from == part->count)
        return satisfy(self, open->next, met);
    demand rest = *open;
    child.part = &part->children[rest.from++];
    child.next = &rest;
    return satisfy(self, &child, met);
}

bool conflict_free(conflict_search *search, const node *part)
{
    search->why.text[0] = '\0';
    return satisfy(search, &(demand){.part = part, .holds = true}, NULL);
}
