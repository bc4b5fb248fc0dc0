/* Checks that a term asks for a value that its column or field can have. */
#include <ctype.h>
#include <string.h>

#include "base/fold.h"
#include "base/parse.h"
#include "base/util.h"
#include "console/filter/tree.h"
#include "wire/value.h"

static bool among(const term *one, const char *values)
{
    char item[PT_MAX_TEXT + 1];
    while (list_next(&values, item, sizeof item))
        if ((looks_for_part(one->op) ? fold_contains : fold_equal)(item, one->text))
            return true;
    return false;
}

static bool choice_possible(const term *one, const char *values, pt_error *why)
{
    if (among(one, values))
        return true;
    suggestion hint = {.typed = one->text};
    buffer all = {0};
    suggest_list(&hint, values);
    list_describe(&all, values);
    error_set(why, "%s is %s, never \"%s\"%s", one->name, buffer_text(&all), one->text, hint.text);
    buffer_free(&all);
    return false;
}

static bool in_range(const term *one, pt_error *why)
{
    bool looks_up = one->op == ABOVE || one->op == AT_LEAST;
    bool looks_down = one->op == BELOW || one->op == AT_MOST;
    if (!looks_up && (one->number < 0 || (one->number == 0 && one->op == BELOW)))
        return fail(why, "%s is never below 0", one->name);
    if (one->builtin.unit == UNIT_PERCENT && !looks_down &&
        (one->number > 100 || (one->number == 100 && one->op == ABOVE)))
        return fail(why, "%s is never above 100%%", one->name);
    return true;
}

static bool number_possible(const term *one, pt_error *why)
{
    if (one->is_number)
        return in_range(one, why);
    bool is_duration =
        one->builtin.unit == UNIT_S && isdigit((unsigned char)*one->text) && strchr(one->text, ':');
    if (looks_for_part(one->op) || is_duration || among(one, one->builtin.values))
        return true;
    return fail(why, "%s is a number, never \"%s\"", one->name, one->text);
}

static bool text_possible(const term *one, const char *is, const char *values, pt_error *why)
{
    if (is_ordering(one->op))
        return fail(why, "%s is %s, so it is not above or below %s; use =, != or ~", one->name, is,
                    one->text);
    /* A silent peer's state includes the duration: "silent 8 s". */
    if (!values || (list_find(values, "silent") >= 0 && strpbrk(one->text, " 0123456789")))
        return true;
    return choice_possible(one, values, why);
}

static bool bool_possible(const term *one, pt_error *why)
{
    if (one->is_bool || is_ordering(one->op))
        return true;
    return choice_possible(one, "yes,no", why);
}

bool builtin_value_possible(const term *one, pt_error *why)
{
    column_type type = one->builtin.type;
    if (one->builtin.ranked)
        return choice_possible(one, one->builtin.values, why);
    if (one->is_null || type == COLUMN_ANY)
        return true;
    if (type == COLUMN_NUMBER)
        return number_possible(one, why);
    if (type == COLUMN_TEXT)
        return text_possible(one, "text", one->builtin.values, why);
    if (type == COLUMN_BOOL)
        return bool_possible(one, why);
    if (one->is_time || one->is_number || looks_for_part(one->op))
        return true;
    return fail(why, "%s is a time such as " TIME_RANGE_FORMS ", never \"%s\"", one->name,
                one->text);
}

bool field_value_possible(const term *one, const pt_field *field, pt_error *why)
{
    bool is_vector = kind_axes(field->kind) > 0;
    if (is_vector && is_ordering(one->op))
        return fail(why, "%s is a vector, so it is not above or below %s; compare %s.x", one->name,
                    one->text, one->name);
    if (field->kind == PT_TEXT || is_vector)
        return text_possible(one, "text", NULL, why);
    if (field->kind == PT_BOOL)
        return bool_possible(one, why);
    if (one->is_number)
        return true;
    if (field->kind == PT_ENUM && field->choices)
        return choice_possible(one, field->choices, why);
    if (looks_for_part(one->op) || among(one, "nan,inf,-inf"))
        return true;
    return fail(why, "%s is a number, never \"%s\"", one->name, one->text);
}
