/* Reads one word of a filter, or one term: a name, a sign, and a value with its unit. */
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

/* Copies the next word, and gives its end. NULL if there is none, or if it begins a term. */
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
    return one->own.value ? one->info->counts : unit_of_name(one->name);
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
    if (one->own.value || unit_of(one))
        return fail(error, "%s takes %s, not \"%s\"%s", one->name, unit_examples(unit_of(one)),
                    word, advice);
    return fail(error, "%s has no known unit; write the number without \"%s\"", one->name, word);
}

/* A word such as "min" after a game's field may be the start of a name, and is left for that. So is
 * a single letter after a number that has no unit. */
static bool check_next_word(filter_reader *in, const term *one, pt_error *error)
{
    char word[WORD_SIZE];
    if (!peek_word(*in, word) || !is_unit_word(word))
        return true;
    bool is_own = one->info->type == HOLDS_NUMBER && (unit_of(one) || word[1]);
    if (!is_own && !(is_ordering(one->how) && *word == '%'))
        return true;
    in->at = skip_spaces(in->at);
    return refuse_unit(one, word, true, error);
}

static bool refuse_value(const term *one, const char *sign, pt_error *error)
{
    const char *suffix = quantity_suffix(one->text);
    if (one->info->type == HOLDS_TIME)
        return fail(error, "%s needs a time such as " TIME_SPEC_FORMS ", not \"%s\"", one->name,
                    one->text);
    if (suffix && (is_unit_word(suffix) || (unit_of(one) && name_valid(suffix, "/"))))
        return refuse_unit(one, suffix, false, error);
    if (unit_of(one))
        return fail(error, "%s needs a number, not \"%s\"; %s takes %s", sign, one->text, one->name,
                    unit_examples(unit_of(one)));
    return fail(error, "%s needs a number, not \"%s\"%s", sign, one->text,
                quantity_suffix(one->name) ? "; the name goes first, as in rtt > 150" : "");
}

/* Works out what else than text the value can be. */
static bool read_value(filter_reader *in, const char *sign, term *out, pt_error *error)
{
    const char *start = in->at;
    if (!take_text(in, true, out, error))
        return false;
    if (out->how == CONTAINS || out->how == LACKS)
        return true;
    while (!out->quoted && extend_quantity(in, out))
        continue;
    out->has_unit = quantity_parse(out->text, unit_of(out), &out->number);
    out->is_number = out->has_unit || parse_real(out->text, &out->number);
    out->is_switch = parse_bool(out->text, &out->flag);
    out->is_time = out->info->type == HOLDS_TIME && time_spec_parse(out->text, &out->time);
    out->is_null =
        !out->quoted && out->own.value && !name_equal(out->own.key, "name") &&
        (name_equal(out->text, "null") ||
         (list_find("ends,expires", out->own.key) >= 0 && name_equal(out->text, "never")));
    if (out->is_number && !out->has_unit && !out->quoted && !check_next_word(in, out, error))
        return false;
    const char *suffix = quantity_suffix(out->text);
    bool wrong_unit = out->info->type == HOLDS_NUMBER && suffix && is_unit_word(suffix);
    if (out->is_number || out->is_time || (!is_ordering(out->how) && !wrong_unit))
        return true;
    in->at = start;
    return refuse_value(out, sign, error);
}

static const char *sign_advice(const char *sign, const char *next)
{
    static const char *const meant[][2] = {{"=>", "; did you mean >=?"},
                                           {"=<", "; did you mean <=?"},
                                           {"<>", "; did you mean !=?"},
                                           {"=~", "; did you mean ~?"},
                                           {"~=", "; did you mean ~?"}};
    for (size_t i = 0; i < COUNT(meant); i++)
        if (*sign == meant[i][0][0] && *next == meant[i][0][1])
            return meant[i][1];
    return "";
}

/* The start of the word, up to anything that could be a sign. */
static size_t name_length(const filter_reader *in)
{
    comparison unused;
    size_t most = opens_quote(in->at) ? 0 : word_length(in, false);
    size_t size = 0;
    while (size < most && !strchr("\"!", in->at[size]) && sign_at(in->at + size, &unused) == 0)
        size++;
    return size;
}

static bool read_term(row_kind kind, filter_reader *in, term *out, pt_error *error)
{
    char sign[8];
    comparison second;
    size_t name_size = name_length(in);
    const char *after_name = skip_spaces(in->at + name_size);
    size_t sign_size = sign_at(after_name, &out->how);
    if (sign_size == 0)
        return take_text(in, false, out, error);
    text_clean(sign, sizeof sign, after_name, sign_size);
    if (name_size == 0)
        return fail(error, "a name is missing before %s", sign);
    text_clean(out->name, sizeof out->name, in->at, name_size);
    if (!term_find_name(kind, out, error))
        return false;
    in->at = skip_spaces(after_name + sign_size);
    if (word_length(in, true) == 0 || sign_at(in->at, &second) > 0)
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
    out->source = xcheck(strndup(start, (size_t)(in->at - start)));
    fold_append(&folded, out->text);
    out->folded = xcheck(buffer_take(&folded));
    out->is_silence = kind == ROWS_PEERS && strcmp(out->own.key, "state") == 0 &&
                      fold_starts_with(out->text, "silent");
    out->never_holds = out->own.value && !out->field.value && !out->detail.value &&
                       !is_negative(out->how) && !own_value_possible(out, NULL);
    return true;
}
