#include "console/filter/tokens.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "base/words.h"

#define SPACES " \t\r\n"

const char *skip_spaces(const char *at)
{
    return at + strspn(at, SPACES);
}

size_t operator_at(const char *at, comparison *out)
{
    static const struct {
        const char *sign;
        comparison op;
    } signs[] = {{.sign = "<=", .op = AT_MOST}, {.sign = ">=", .op = AT_LEAST},
                 {.sign = "==", .op = EQUALS},  {.sign = "!=", .op = DIFFERS},
                 {.sign = "!~", .op = LACKS},   {.sign = "<", .op = BELOW},
                 {.sign = ">", .op = ABOVE},    {.sign = "=", .op = EQUALS},
                 {.sign = "~", .op = CONTAINS}, {.sign = "≤", .op = AT_MOST},
                 {.sign = "≥", .op = AT_LEAST}, {.sign = "≠", .op = DIFFERS}};
    for (size_t i = 0; i < COUNT(signs); i++) {
        size_t size = strlen(signs[i].sign);
        if (strncmp(at, signs[i].sign, size) == 0) {
            *out = signs[i].op;
            return size;
        }
    }
    *out = PLAIN_TEXT;
    return 0;
}

bool starts_term(const char *at)
{
    comparison unused;
    size_t size = 0;
    while (isalnum((unsigned char)at[size]) || (at[size] && strchr("_-.*", at[size])))
        size++;
    return size > 0 && operator_at(skip_spaces(at + size), &unused) > 0;
}

/* Names and chat can contain &&, || and !. So with no space after it, one of them is a keyword only
 * if a condition clearly follows. */
static bool starts_condition(const char *at)
{
    at += *at == '!';
    return *at == '(' || (ascii_ncasecmp(at, "not", 3) == 0 && at[3] && strchr(" (", at[3])) ||
           starts_term(at);
}

static bool is_doubled_sign(const char *at)
{
    return (*at == '&' || *at == '|') && at[1] == *at;
}

/* Also true at the end of the text, because strchr() finds the terminator. */
static bool ends_keyword(char c)
{
    return strchr(SPACES "()", c) != NULL;
}

size_t keyword_at(const char *at, keyword *out)
{
    static const char *const names[] = {"and", "or", "not"};
    for (*out = KEYWORD_AND; *out < NO_KEYWORD; ++*out) {
        size_t size = strlen(names[*out]);
        if (ascii_ncasecmp(at, names[*out], size) == 0 && ends_keyword(at[size]))
            return size;
    }
    if (is_doubled_sign(at) && (ends_keyword(at[2]) || at[2] == '"' || starts_condition(at + 2))) {
        *out = *at == '&' ? KEYWORD_AND : KEYWORD_OR;
        return 2;
    }
    if (*at != '!' || !(starts_condition(at + 1) || *skip_spaces(at + 1) == '('))
        return 0;
    *out = KEYWORD_NOT;
    return 1;
}

static bool joins_conditions(const char *at, bool after_value)
{
    return is_doubled_sign(at) && starts_condition(after_value ? skip_spaces(at + 2) : at + 2);
}

size_t word_length(const filter_reader *in, bool is_value)
{
    const char *at = in->at;
    for (size_t open = 0; !strchr(SPACES, *at); at++) {
        bool framed = *at == *in->at; /* a name such as ||Orc|| */
        if (in->logic && ((*at == ')' && open == 0) || joins_conditions(at, is_value && !framed)))
            break;
        open += *at == '(';
        open -= *at == ')' && open > 0;
    }
    return (size_t)(at - in->at);
}

bool opens_quote(const char *at)
{
    const char *end = *at == '\'' && at[1] != ' ' ? quoted_take(at, NULL) : NULL;
    return *at == '"' || (end && strchr(SPACES ")&|", *end));
}

static bool opens_group(const char *at)
{
    if (*at != '(')
        return false;
    size_t inside = strcspn(at, ")");
    return starts_term(at + strspn(at, "(" SPACES)) || (at[inside] && strcspn(at, "<>=~") < inside);
}

bool uses_logic(const char *text)
{
    bool in_value = false;
    for (const char *at = text; at && *at;) {
        keyword unused;
        bool starts_word = at == text || strchr(SPACES, at[-1]);
        bool after_sign = at > text && strchr("<>=~", at[-1]);
        bool after_mark = at > text && strchr("()\"", at[-1]);
        in_value = after_sign || (in_value && !(starts_word && starts_term(at)));
        if ((starts_word || after_sign) && opens_quote(at)) {
            at = quoted_take(at, NULL);
            continue;
        }
        if (((starts_word || after_mark) && keyword_at(at, &unused) > 0) ||
            (starts_word && opens_group(at)) || joins_conditions(at, in_value))
            return true;
        at++;
    }
    return false;
}
