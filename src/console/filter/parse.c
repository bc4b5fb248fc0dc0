/* The filter's grammar. `not` binds tightest, then `and` or a space, then `or`. */
#include <stdlib.h>

#include "app/xalloc.h"
#include "console/filter/filter.h"
#include "console/filter/tree.h"

enum { MAX_DEPTH = 64 };

typedef struct parser {
    filter_reader in;
    filter *out;
    int depth;
    pt_error *error;
} parser;

static bool parse_any(parser *self, node *out);

static keyword peek_keyword(parser *self, size_t *size)
{
    keyword found = NO_KEYWORD;
    self->in.at = skip_spaces(self->in.at);
    *size = self->in.logic ? keyword_at(self->in.at, &found) : 0;
    return found;
}

static bool at_end_of_group(const parser *self)
{
    return !*self->in.at || (self->in.logic && *self->in.at == ')');
}

/* Skips a keyword, and fails unless a condition follows it. */
static bool skip_keyword(parser *self, size_t size)
{
    const char *word = self->in.at;
    self->in.at = skip_spaces(word + size);
    if (!at_end_of_group(self))
        return true;
    self->in.at = word;
    return fail(self->error, "a condition is missing after %.*s; to look for that word, quote it",
                (int)size, word);
}

static bool parse_group(parser *self, node *out)
{
    const char *bracket = self->in.at;
    self->in.at = skip_spaces(bracket + 1);
    bool empty = at_end_of_group(self);
    if (!empty && !parse_any(self, out))
        return false;
    bool closed = *self->in.at == ')';
    self->in.at = closed && !empty ? self->in.at + 1 : bracket;
    if (!closed)
        return fail(self->error, "the bracket is not closed");
    if (empty)
        return fail(self->error, "the brackets are empty");
    return true;
}

static bool parse_one(parser *self, node *out)
{
    size_t size;
    keyword word = peek_keyword(self, &size);
    if (word == KEYWORD_AND || word == KEYWORD_OR)
        return fail(self->error,
                    "a condition is missing before %.*s; to look for that word, quote it",
                    (int)size, self->in.at);
    if (word == NO_KEYWORD && (!self->in.logic || *self->in.at != '(')) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
        out->leaf = *PUSH(self->out->terms, self->out->count) = xcalloc(1, sizeof(term));
        return term_parse(self->out->kind, &self->in, out->leaf, self->error);
    }
    if (self->depth == MAX_DEPTH)
        return fail(self->error, "brackets and \"not\" nest more than %d deep", MAX_DEPTH);
    out->kind = NODE_NOT;
    if (word == KEYWORD_NOT && !skip_keyword(self, size))
        return false;
    self->depth++;
    bool ok = word == KEYWORD_NOT ? parse_one(self, PUSH(out->children, out->count))
                                  : parse_group(self, out);
    self->depth--;
    return ok;
}

static bool parse_all(parser *self, node *out)
{
    out->kind = NODE_ALL;
    while (parse_one(self, PUSH(out->children, out->count))) {
        size_t size;
        keyword word = peek_keyword(self, &size);
        if (word == KEYWORD_OR || at_end_of_group(self))
            return true;
        if (word == KEYWORD_AND && !skip_keyword(self, size))
            return false;
    }
    return false;
}

static bool parse_any(parser *self, node *out)
{
    out->kind = NODE_ANY;
    while (parse_all(self, PUSH(out->children, out->count))) {
        size_t size;
        if (peek_keyword(self, &size) != KEYWORD_OR)
            return true;
        if (!skip_keyword(self, size))
            return false;
    }
    return false;
}

/* Without `logic`, keywords and brackets are plain text. */
static filter *parse_as(row_kind kind, const char *text, bool logic, pt_error *error)
{
    filter *out = xmalloc(sizeof *out);
    *out = (filter){.kind = kind, .root.kind = NODE_ALL, .scratch = xcalloc(2, sizeof(buffer))};
    parser self = {.in = {.at = skip_spaces(text), .logic = logic}, .out = out, .error = error};
    if (at_end_of_group(&self) || parse_any(&self, &out->root)) {
        if (!*self.in.at)
            return out;
        error_set(error, "this bracket was not opened; to look for it, quote it");
    }
    size_t position = 1;
    for (const char *c = text; c < self.in.at; c++)
        position += (*c & 0xc0) != 0x80; /* counts UTF-8 characters */
    error_prefix(error, "at character %zu: ", position);
    filter_free(out);
    return NULL;
}

static bool has_operator_or_bracket(const char *text)
{
    for (; *text; text++)
        if (*text == '(' || operator_at(text, &(comparison){0}) > 0)
            return true;
    return false;
}

filter *filter_parse(row_kind kind, const char *text, pt_error *error)
{
    bool logic = uses_logic(text);
    if (!logic || has_operator_or_bracket(text))
        return parse_as(kind, text, logic, error);
    /* Among plain words, a keyword with no operand is just a word: "did not", or the "or" of a
     * half-typed "orc". */
    filter *joined = parse_as(kind, text, true, NULL);
    return joined ? joined : parse_as(kind, text, false, error);
}

static void free_children(node *parent)
{
    for (size_t i = 0; i < parent->count; i++)
        free_children(&parent->children[i]);
    free(parent->children);
}

void filter_free(filter *self)
{
    if (!self)
        return;
    free_children(&self->root);
    for (size_t i = 0; i < self->count; i++) {
        free(self->terms[i]->source);
        free(self->terms[i]->text);
        free(self->terms[i]->folded);
        free(self->terms[i]);
    }
    free(self->terms);
    buffer_free(&self->scratch[0]);
    buffer_free(&self->scratch[1]);
    free(self->scratch);
    free(self);
}
