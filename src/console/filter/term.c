/* Parses one plain word of a filter, or one term. */
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/fold.h"
#include "base/parse.h"
#include "base/text.h"
#include "console/filter/tree.h"

enum { WORD_SIZE = 64 };

static bool take_text(filter_reader *in, bool is_value, term *out, pt_error *error)
{
    buffer text = {0};
    const char *end = in->at + word_length(in, is_value);
    out->quoted = opens_quote(in->at);
    if (out->quoted)
        end = quoted_take(in->at, &text);
    else
        buffer_append(&text, in->at, (size_t)(end - in->at));
    out->text = xcheck(buffer_take(&text));
    if (!end)
        return fail(error, "the quote is not closed");
    in->at = end;
    return true;
}

/* Copies the next word, and returns its end. NULL if there is none, or if it starts a term. */
static const char *peek_word(filter_reader in, char word[WORD_SIZE])
{
    in.at = skip_spaces(in.at);
    size_t size = word_length(&in, true);
    if (size == 0 || size >= WORD_SIZE || starts_term(in.at))
        return NULL;
    text_clean(word, WORD_SIZE, in.at, size);
    return in.at + size;
}

static unit unit_of(const term *one)
{
    return one->builtin.value ? one->builtin.unit : unit_of_name(one->name);
}

/* Adds the next one or two words to the value, if that makes a quantity: "150 ms", "1h 30 min". */
static bool extend_quantity(filter_reader *in, term *out)
{
    buffer longer = {0};
    filter_reader ahead = *in;
    char word[WORD_SIZE];
    double number;
    buffer_puts(&longer, out->text);
    for (int added = 0; added < 2 && (ahead.at = peek_word(ahead, word)); added++) {
        buffer_printf(&longer, " %s", word);
        if (quantity_parse(buffer_text(&longer), unit_of(out), &number)) {
            free(out->text);
            out->text = xcheck(buffer_take(&longer));
            *in = ahead;
            return true;
        }
    }
    buffer_free(&longer);
    return false;
}

static bool refuse_unit(const term *one, const char *word, bool apart, pt_error *error)
{
    const char *advice = apart ? "; to look for that word, quote it" : "";
    if (one->builtin.value || unit_of(one))
        return fail(error, "%s takes %s, not \"%s\"%s", one->name, unit_examples(unit_of(one)),
                    word, advice);
    return fail(error, "%s has no known unit; write the number without \"%s\", or check the name",
                one->name, word);
}

/* Rejects a unit that the column does not take. After a game's field, a word such as "min" may be a
 * search for a name, so it is allowed. So is a single letter after a column that has no unit. */
static bool check_next_word(filter_reader *in, const term *one, pt_error *error)
{
    char word[WORD_SIZE];
    if (!peek_word(*in, word) || !is_unit_word(word))
        return true;
    bool is_builtin = one->builtin.type == COLUMN_NUMBER && (unit_of(one) || word[1]);
    if (!is_builtin && !(is_ordering(one->op) && *word == '%'))
        return true;
    in->at = skip_spaces(in->at);
    return refuse_unit(one, word, true, error);
}

static bool refuse_value(const term *one, const char *sign, pt_error *error)
{
    const char *suffix = quantity_suffix(one->text);
    if (one->builtin.type == COLUMN_TIME)
        return fail(error, "%s needs a time such as " TIME_RANGE_FORMS ", not \"%s\"", one->name,
                    one->text);
    if (suffix && (is_unit_word(suffix) || (unit_of(one) && name_valid(suffix, "/"))))
        return refuse_unit(one, suffix, false, error);
    if (unit_of(one))
        return fail(error, "%s needs a number, not \"%s\"; %s takes %s", sign, one->text, one->name,
                    unit_examples(unit_of(one)));
    return fail(error, "%s needs a number, not \"%s\"%s", sign, one->text,
                quantity_suffix(one->name) ? "; the name goes first, as in rtt > 150" : "");
}

/* A rank means the built-in column, and any other value the game's own detail of that name. Only
 * a rank or a number can be above or below, so there another word is a misspelt rank. */
static bool read_rank(term *out)
{
    double number;
    bool is_rank = builtin_value_possible(out, NULL) ||
                   (is_ordering(out->op) && !parse_real(out->text, &number));
    if (is_rank) {
        out->field = out->detail = (column){0};
        out->number = list_find(out->builtin.values, out->text);
        out->is_number = out->number >= 0;
    } else {
        out->builtin = (column){0};
    }
    return is_rank;
}

/* Reads the value, and records whether it is also a number, a boolean, a time or null. */
static bool read_value(filter_reader *in, const char *sign, term *out, pt_error *error)
{
    const char *start = in->at;
    if (!take_text(in, true, out, error))
        return false;
    if ((out->builtin.ranked && read_rank(out)) || looks_for_part(out->op))
        return true;
    while (!out->quoted && extend_quantity(in, out))
        continue;
    out->has_unit = quantity_parse(out->text, unit_of(out), &out->number);
    out->is_number = out->has_unit || parse_real(out->text, &out->number);
    out->is_bool = parse_bool(out->text, &out->flag);
    out->is_time = out->builtin.type == COLUMN_TIME && time_range_parse(out->text, &out->time);
    out->is_null = !out->quoted && out->builtin.value && !name_equal(out->builtin.key, "name") &&
                   (name_equal(out->text, "null") ||
                    (out->builtin.null_as && name_equal(out->text, out->builtin.null_as)));
    if (out->is_number && !out->has_unit && !out->quoted && !check_next_word(in, out, error))
        return false;
    const char *suffix = quantity_suffix(out->text);
    bool wrong_unit = out->builtin.type == COLUMN_NUMBER && suffix && is_unit_word(suffix);
    if (out->is_number || out->is_time || (!is_ordering(out->op) && !wrong_unit))
        return true;
    in->at = start;
    return refuse_value(out, sign, error);
}

static const char *sign_advice(const char *sign, const char *next)
{
    static const struct {
        const char *typed, *advice;
    } typos[] = {{.typed = "=>", .advice = "; did you mean >=?"},
                 {.typed = "=<", .advice = "; did you mean <=?"},
                 {.typed = "<>", .advice = "; did you mean !=?"},
                 {.typed = "=~", .advice = "; did you mean ~?"},
                 {.typed = "~=", .advice = "; did you mean ~?"}};
    for (size_t i = 0; i < COUNT(typos); i++)
        if (*sign == typos[i].typed[0] && *next == typos[i].typed[1])
            return typos[i].advice;
    return "";
}

/* The length of the word up to anything that could be an operator. */
static size_t name_length(const filter_reader *in)
{
    comparison unused;
    size_t most = opens_quote(in->at) ? 0 : word_length(in, false);
    size_t size = 0;
    while (size < most && !strchr("\"!", in->at[size]) && operator_at(in->at + size, &unused) == 0)
        size++;
    return size;
}

/* A session has no text to search, so there a plain word such as "empty" means "empty=yes". */
static bool read_switch(term *out, pt_error *error)
{
    text_copy(out->name, sizeof out->name, out->text);
    if (!term_resolve_name(ROWS_STATUS, out, error))
        return false;
    if (out->builtin.type != COLUMN_BOOL)
        return fail(error, "%s needs a sign and a value, as in peers > 10", out->name);
    free(out->text);
    out->text = xstrdup("yes");
    out->op = EQUALS;
    out->is_bool = out->flag = true;
    return true;
}

static bool read_term(row_kind kind, filter_reader *in, term *out, pt_error *error)
{
    char sign[8];
    comparison second;
    size_t name_size = name_length(in);
    const char *after_name = skip_spaces(in->at + name_size);
    size_t sign_size = operator_at(after_name, &out->op);
    if (sign_size == 0)
        return take_text(in, false, out, error) && (kind != ROWS_STATUS || read_switch(out, error));
    text_clean(sign, sizeof sign, after_name, sign_size);
    if (name_size == 0)
        return fail(error, "a name is missing before %s", sign);
    text_clean(out->name, sizeof out->name, in->at, name_size);
    if (!term_resolve_name(kind, out, error))
        return false;
    in->at = skip_spaces(after_name + sign_size);
    if (word_length(in, true) == 0 || operator_at(in->at, &second) > 0)
        return fail(error, "a value is missing after %s%s%s", out->name, sign,
                    sign_advice(sign, in->at));
    return read_value(in, sign, out, error);
}

bool term_parse(row_kind kind, filter_reader *in, term *out, pt_error *error)
{
    const char *start = in->at;
    buffer folded = {0};
    if (!read_term(kind, in, out, error))
        return false;
    out->source = xstrndup(start, (size_t)(in->at - start));
    fold_append(&folded, out->text);
    out->folded = xcheck(buffer_take(&folded));
    out->form = word_form_of(out->folded);
    out->is_silence = kind == ROWS_PEERS && strcmp(out->builtin.key, "state") == 0 &&
                      fold_starts_with(out->text, "silent");
    out->never_holds = out->builtin.value && !out->field.value && !out->detail.value &&
                       out->op != DIFFERS && out->op != LACKS && !builtin_value_possible(out, NULL);
    return true;
}
