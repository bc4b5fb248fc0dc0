/* Looks for a plain word in a record. The result is that of searching its cells, but only the
 * values that could contain the word are formatted. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/fold.h"
#include "console/filter/tree.h"
#include "console/text/field_text.h"
#include "console/text/format.h"
#include "wire/value.h"

#define DIGITS "0123456789"

enum { MOST_DIGITS = 19 }; /* whose modulus fits in 64 bits */

typedef struct search {
    const term *word;
    const cell_source *at;
    buffer *shown, *folded;
} search;

word_form word_form_of(const char *folded)
{
    size_t digits = strspn(folded, DIGITS);
    word_form form = {.has_space = strchr(folded, ' ')};
    if (folded[strspn(folded, DIGITS ".,+-e")])
        form.least_number = INFINITY;
    else if (digits > 1)
        form.least_number = pow(10, (double)digits - 1) - 1; /* 99.96 shows as 100.0 */
    if (digits > 0 && digits <= MOST_DIGITS && !folded[digits]) {
        form.digits = strtoull(folded, NULL, 10);
        for (form.modulus = 1; digits > 0; digits--)
            form.modulus *= 10;
    }
    return form;
}

/* True for nan and inf, which are shown as words. A fraction has more digits than its size says. */
static bool may_contain(const word_form *form, double number)
{
    double size = fabs(number);
    return !(size < form->least_number) || (size > 0 && size < 1 && isfinite(form->least_number));
}

static bool has_digits(const word_form *form, uint64_t number)
{
    if (number == 0)
        return form->modulus == 10 && form->digits == 0;
    for (; number >= form->modulus / 10; number /= 10)
        if (number % form->modulus == form->digits)
            return true;
    return false;
}

static bool text_contains(const search *self, const char *text)
{
    buffer_truncate(self->folded, 0);
    fold_append(self->folded, text);
    return strstr(buffer_text(self->folded), self->word->folded);
}

/* A dash is shown for an unknown value, and for no owner. */
static bool is_dash(const search *self)
{
    return self->word->folded[0] == '-' && !self->word->folded[1];
}

static const char *shown(const search *self, const pt_value *value, const char *choices)
{
    buffer_truncate(self->shown, 0);
    format_field(self->shown, value, choices, -1);
    return buffer_text(self->shown);
}

static bool number_contains(const search *self, const pt_value *value)
{
    const word_form *form = &self->word->form;
    bool is_negative = value->kind == PT_INT && value->as.integer < 0;
    if (form->modulus && (value->kind == PT_INT || value->kind == PT_UINT))
        return has_digits(form, is_negative ? -value->as.natural : value->as.natural);
    double number;
    bool may = value_number(value, &number) && may_contain(form, number);
    for (size_t i = kind_axes(value->kind); i > 0 && !may; i--)
        may = may_contain(form, value->as.vector[i - 1]);
    return may && strstr(shown(self, value, NULL), self->word->folded);
}

/* Finds or adds the entry for a text that many records share. `*is_new` says which. */
static bool *cached(const search *self, const void *of, int64_t index, bool *is_new)
{
    struct cached_search *all = self->at->fields->searches;
    uint64_t hash = ((uintptr_t)self->word ^ (uintptr_t)of) + (uint64_t)index;
    struct cached_search *one = &all[(hash * 0x9e3779b97f4a7c15U >> 32) % CACHED_SEARCHES];
    *is_new = one->word != self->word || one->of != of || one->index != index;
    if (*is_new)
        *one = (struct cached_search){.word = self->word, .of = of, .index = index};
    return &one->found;
}

static bool names_contain(const search *self, const record_type *type)
{
    bool is_new, *found = cached(self, type, 0, &is_new);
    for (size_t i = 0; is_new && !*found && i <= type->count; i++)
        *found = text_contains(self, i < type->count ? type->fields[i].name : type->name);
    return *found;
}

static bool field_contains(const search *self, const pt_field *field, const pt_value *stored)
{
    const pt_value *value = stored;
    pt_value hidden;
    if (self->at->hide_addresses) {
        hidden = column_shown(field->name, stored, self->at);
        value = &hidden;
    }
    if (value->kind == PT_TEXT)
        return text_contains(self, value->as.text);
    if (value->kind == PT_NONE)
        return is_dash(self);
    if (value->kind != PT_BOOL && value->kind != PT_ENUM)
        return number_contains(self, value);
    bool is_new;
    bool *found =
        cached(self, field, value->kind == PT_BOOL ? value->as.flag : value->as.integer, &is_new);
    if (is_new)
        *found = text_contains(self, shown(self, value, field->choices));
    return *found;
}

static bool owner_contains(const search *self, pt_id owner)
{
    if (!owner)
        return is_dash(self);
    buffer_truncate(self->shown, 0);
    format_peer(self->shown, self->at->session, owner);
    return text_contains(self, buffer_text(self->shown));
}

bool record_contains(const struct filter *self, const term *word, const cell_source *at)
{
    const search in = {
        .word = word, .at = at, .shown = &self->scratch[0], .folded = &self->scratch[1]};
    const mirror_record *record = at->row;
    if (names_contain(&in, record->type))
        return true;
    for (size_t i = 0; i < record->type->count; i++) {
        pt_value value = record_value(record, i);
        if (field_contains(&in, &record->type->fields[i], &value))
            return true;
    }
    return number_contains(&in, &(pt_value){.kind = PT_UINT, .as.natural = record->id}) ||
           owner_contains(&in, record->owner);
}
