#include "console/filter.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/must.h"
#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"
#include "console/column_tables.h"
#include "wire/value.h"

typedef enum comparison {
    AT_MOST,
    AT_LEAST,
    DIFFERS,
    BELOW,
    ABOVE,
    EQUALS,
    CONTAINS,
    PLAIN_TEXT
} comparison;

/* In the order of `comparison`, so the longer ones are tried first. */
static const char *const operators[] = {"<=", ">=", "!=", "<", ">", "=", "~"};

typedef struct term {
    comparison how;
    column subject, fallback; /* a bare name may be a field or a detail */
    char *text;
    bool is_number;
    double number;
} term;

struct filter {
    row_kind kind;
    term *terms;
    size_t count;
};

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " \t");
}

static comparison operator_at(const char *at)
{
    comparison how = AT_MOST;
    while (how < PLAIN_TEXT && strncmp(at, operators[how], strlen(operators[how])) != 0)
        how++;
    return how;
}

static bool find_subject(row_kind kind, const char *key, term *out, pt_error *error)
{
    char field[2 * COLUMN_KEY_SIZE];
    char detail[2 * COLUMN_KEY_SIZE];
    if (column_find(kind, key, &out->subject, error))
        return true;
    snprintf(field, sizeof field, "*.%s", key);
    snprintf(detail, sizeof detail, "detail.%s", key);
    return !strchr(key, '.') &&
           column_find(kind, kind == ROWS_EVENTS ? detail : field, &out->subject, NULL) &&
           (kind != ROWS_PEERS || column_find(kind, detail, &out->fallback, NULL));
}

static bool take_text(const char **at, term *out, pt_error *error)
{
    buffer text = {0};
    const char *end = *at + strcspn(*at, " \t");
    if (**at == '"')
        end = quoted_take(*at, &text);
    else
        buffer_append(&text, *at, (size_t)(end - *at));
    out->text = must(buffer_take(&text));
    if (!end)
        return fail(error, "the quote is not closed");
    *at = end;
    out->is_number = parse_real(out->text, &out->number);
    return true;
}

/* On failure, `*at` is where the mistake is. */
static bool take_term(row_kind kind, const char **at, term *out, pt_error *error)
{
    char key[COLUMN_KEY_SIZE];
    size_t key_size = strcspn(*at, " \t\"<>=!~");
    const char *after_key = skip_spaces(*at + key_size);
    out->how = operator_at(after_key);
    if (out->how == PLAIN_TEXT)
        return take_text(at, out, error);
    if (key_size == 0)
        return fail(error, "a name is missing before %s", operators[out->how]);
    text_clean(key, sizeof key, *at, key_size);
    if (!find_subject(kind, key, out, error))
        return false;
    const char *value = after_key + strlen(operators[out->how]);
    *at = skip_spaces(value + (out->how == EQUALS && *value == '='));
    if (!**at || operator_at(*at) != PLAIN_TEXT)
        return fail(error, "a value is missing after %s%s", key, operators[out->how]);
    value = *at;
    if (!take_text(at, out, error))
        return false;
    if (out->is_number || out->how == EQUALS || out->how == DIFFERS || out->how == CONTAINS)
        return true;
    *at = value;
    return fail(error, "%s needs a number, not \"%s\"", operators[out->how], out->text);
}

filter *filter_parse(row_kind kind, const char *text, pt_error *error)
{
    filter *self = must(calloc(1, sizeof *self));
    self->kind = kind;
    for (const char *at = skip_spaces(text); *at; at = skip_spaces(at)) {
        if (!take_term(kind, &at, PUSH(self->terms, self->count), error)) {
            size_t position = 1;
            for (const char *c = text; c < at; c++)
                position += (*c & 0xc0) != 0x80;
            error_prefix(error, "at character %zu: ", position);
            filter_free(self);
            return NULL;
        }
    }
    return self;
}

void filter_free(filter *self)
{
    for (size_t i = 0; self && i < self->count; i++)
        free(self->terms[i].text);
    if (self)
        free(self->terms);
    free(self);
}

static bool contains(const char *text, const char *part)
{
    size_t size = strlen(part);
    int first = tolower((unsigned char)*part);
    for (; *text; text++)
        if (tolower((unsigned char)*text) == first && strncasecmp(text, part, size) == 0)
            return true;
    return size == 0;
}

static const char *shown_text(const column *subject, const cell_source *at, buffer *scratch)
{
    buffer_truncate(scratch, 0);
    column_format(subject, at, scratch);
    return buffer_text(scratch);
}

static bool is_equal(const term *wanted, const column *subject, const pt_value *value,
                     const cell_source *at, buffer *scratch)
{
    double number;
    bool flag;
    if (value->kind == PT_TEXT)
        return strcasecmp(value->as.text, wanted->text) == 0;
    if (value->kind == PT_BOOL)
        return parse_bool(wanted->text, &flag) && flag == value->as.flag;
    if (wanted->is_number && value_number(value, &number) && number == wanted->number)
        return true;
    return (!wanted->is_number || value->kind == PT_FLOAT) &&
           strcasecmp(shown_text(subject, at, scratch), wanted->text) == 0;
}

static bool term_holds(const term *wanted, const cell_source *at, buffer *scratch)
{
    const column *subject = &wanted->subject;
    pt_value value = column_value(subject, at);
    if (value.kind == PT_NONE && wanted->fallback.value)
        value = column_value(subject = &wanted->fallback, at);
    double number;
    if (value.kind == PT_NONE)
        return false;
    if (wanted->how == CONTAINS)
        return contains(shown_text(subject, at, scratch), wanted->text);
    if (wanted->how == EQUALS || wanted->how == DIFFERS)
        return is_equal(wanted, subject, &value, at, scratch) == (wanted->how == EQUALS);
    if (!value_number(&value, &number))
        return false;
    return wanted->how == BELOW     ? number < wanted->number
           : wanted->how == ABOVE   ? number > wanted->number
           : wanted->how == AT_MOST ? number <= wanted->number
                                    : number >= wanted->number;
}

/* Plain text is looked for in words and ids. Figures and times would match it by chance. */
static bool text_appears(const filter *self, const char *text, const cell_source *at,
                         buffer *scratch)
{
    static const char *const searched[] = {[ROWS_PEERS] = " id slot name state address sync ",
                                           [ROWS_RECORDS] = " id type owner fields ",
                                           [ROWS_EVENTS] = " kind text ",
                                           [ROWS_JOINS] = " name address stage cause text ",
                                           [ROWS_PACKETS] = " kind fields ",
                                           [ROWS_BANS] = " id name address account admin reason ",
                                           [ROWS_ADMINS] = " name role state ",
                                           [ROWS_SESSIONS] = " name address state trouble "};
    for (const column *subject = columns_of(self->kind); subject->key[0]; subject++) {
        const char *listed = strstr(searched[self->kind], subject->key);
        if (listed && listed[-1] == ' ' && contains(shown_text(subject, at, scratch), text))
            return true;
    }
    return false;
}

bool filter_matches(const filter *self, const cell_source *at)
{
    buffer scratch = {0};
    bool holds = true;
    for (size_t i = 0; self && holds && i < self->count; i++) {
        const term *wanted = &self->terms[i];
        holds = wanted->how == PLAIN_TEXT ? text_appears(self, wanted->text, at, &scratch)
                                          : term_holds(wanted, at, &scratch);
    }
    buffer_free(&scratch);
    return holds;
}

bool filter_needs_records(const filter *self)
{
    for (size_t i = 0; self && i < self->count; i++)
        if (self->terms[i].subject.value == owned_field_column.value)
            return true;
    return self && self->kind == ROWS_RECORDS;
}

bool filter_uses(const filter *self, const char *key)
{
    for (size_t i = 0; self && i < self->count; i++)
        if (strcmp(self->terms[i].subject.key, key) == 0)
            return true;
    return false;
}
