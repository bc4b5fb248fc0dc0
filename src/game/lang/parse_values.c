#include "game/lang/parse_values.h"

#include <ctype.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "base/text.h"

static const char *const operators[] = {
    [IS_BELOW] = "<", [IS_BELOW | IS_EQUAL] = "<=", [IS_ABOVE] = ">", [IS_ABOVE | IS_EQUAL] = ">=",
    [IS_EQUAL] = "=", [IS_BELOW | IS_ABOVE] = "!=", [HAS_BITS] = "&"};

static bool in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.' || c & 0x80;
}

static const char *take_token(const char *at, buffer *token)
{
    size_t size = 0;
    if (*at == '"') {
        buffer_puts(token, "\"");
        const char *end = quoted_take(at, token);
        return end ? end : at + strlen(at);
    }
    while (in_word(at[size]))
        size++;
    if (size == 0)
        size = strchr("<>!=", *at) && at[1] == '=' ? 2 : 1;
    buffer_append(token, at, at[0] == '=' ? 1 : size); /* == reads as = */
    return at + size;
}

const char *tokens_read(compiler *self, const ini_entry *entry)
{
    buffer token = {0};
    buffer form = {0};
    words_free(&self->tokens);
    self->next = 0;
    for (const char *at = entry->value; *at || (entry->quoted && !form.size);) {
        buffer_truncate(&token, 0);
        if (entry->quoted)
            buffer_printf(&token, "\"%s", at);
        at = entry->quoted ? "" : take_token(at, &token);
        at += strspn(at, " \t");
        xcheck_ok(words_add(&self->tokens, buffer_text(&token)));
        buffer_separate(&form, " ");
        if (buffer_text(&token)[0] == '"')
            quoted_append(&form, token.data + 1);
        else
            buffer_puts(&form, buffer_text(&token));
    }
    const char *kept = compiler_strdup(self, buffer_text(&form));
    buffer_free(&token);
    buffer_free(&form);
    return kept;
}

const char *token_peek(const compiler *self)
{
    return self->next < self->tokens.count ? self->tokens.items[self->next] : "";
}

const char *token_take(compiler *self)
{
    const char *token = token_peek(self);
    self->next += *token != '\0';
    return token;
}

bool token_accept(compiler *self, const char *word)
{
    /* name_equal() would take the token _ for -. */
    bool matches = name_equal(token_peek(self), word) && (*word != '-' || *token_peek(self) == '-');
    self->next += matches;
    return matches;
}

static bool parse_text(compiler *self, const char *text, expression *out)
{
    out->terms = compiler_alloc(self, strlen(text) + 1, sizeof *out->terms);
    do {
        term *piece = &out->terms[out->count++];
        char part[INI_LONGEST_LINE + 1];
        size_t size = strcspn(text, *text == '{' ? "}" : "{");
        if (*text == '{' && !text[size])
            return fail(self->error, "a { in the text has no }");
        text_clean(part, sizeof part, text, size);
        piece->kind = *text == '{' ? TERM_NAME : TERM_LITERAL;
        if (piece->kind == TERM_LITERAL)
            piece->literal = pt_text(compiler_strdup(self, part));
        else if (!compiler_symbol(self, part + 1, false, &piece->name))
            return false;
        out->joins_text |= piece->kind == TERM_NAME;
        text += size + (piece->kind == TERM_NAME);
    } while (*text);
    return true;
}

static bool parse_term(compiler *self, term *out)
{
    bool offset = token_accept(self, "@");
    const char *token = token_take(self);
    out->kind = offset ? TERM_OFFSET : isdigit((unsigned char)*token) ? TERM_LITERAL : TERM_NAME;
    if (!*token)
        return fail(self->error, "a value is missing at the end");
    if (out->kind != TERM_LITERAL)
        return compiler_symbol(self, token, false, &out->name);
    out->literal.kind = parse_uint(token, &out->literal.as.natural) ? PT_UINT : PT_FLOAT;
    if (out->literal.kind == PT_FLOAT && !parse_real(token, &out->literal.as.real))
        return fail(self->error, "\"%s\" is not a number", token);
    return true;
}

bool parse_expression(compiler *self, expression *out)
{
    *out = (expression){0};
    if (*token_peek(self) == '"')
        return parse_text(self, token_take(self) + 1, out);
    out->terms = compiler_alloc(self, self->tokens.count - self->next, sizeof *out->terms);
    bool subtract = token_accept(self, "-");
    do {
        out->terms[out->count].subtract = subtract;
        if (!parse_term(self, &out->terms[out->count++]))
            return false;
        subtract = token_accept(self, "-");
    } while (subtract || token_accept(self, "+"));
    return true;
}

static bool parse_test(compiler *self, test *out)
{
    if (!parse_expression(self, &out->left))
        return false;
    for (out->accepts = 0; out->accepts < COUNT(operators); out->accepts++)
        if (operators[out->accepts] && token_accept(self, operators[out->accepts]))
            return parse_expression(self, &out->right);
    return fail(self->error, "a condition needs =, !=, <, <=, >, >= or &, as in: protocol >= 18");
}

bool parse_condition(compiler *self, condition *out)
{
    out->tests = compiler_alloc(self, (self->tokens.count - self->next) / 4, sizeof *out->tests);
    do {
        if (!parse_test(self, &out->tests[out->count++]))
            return false;
    } while (token_accept(self, "and"));
    return true;
}

bool parse_timeout(const char *text, uint64_t *seconds, pt_error *error)
{
    if (duration_is_ambiguous(text, error))
        return fail_in(error, "timeout: ");
    bool parsed = parse_uint(text, seconds) || parse_duration(text, seconds, NULL);
    if (!parsed || *seconds < 1 || *seconds > 3600)
        return fail(error, "timeout must be 1s to 1h, such as 45s or 2m, not \"%s\"", text);
    return true;
}
