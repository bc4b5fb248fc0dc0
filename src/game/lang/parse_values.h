/* Parses the right side of a game profile's lines: tokens, expressions and conditions. */
#ifndef GAME_LANG_PARSE_VALUES_H
#define GAME_LANG_PARSE_VALUES_H

#include "game/lang/compiler.h"

/* Splits an entry's value into self->tokens. Returns the value in canonical form. */
const char *tokens_read(compiler *self, const ini_entry *entry);
/* Both return "" at the end of the line. */
const char *token_peek(const compiler *self);
const char *token_take(compiler *self);
/* Takes the next token only if it is `word`. */
bool token_accept(compiler *self, const char *word);

bool parse_expression(compiler *self, expression *out);
bool parse_condition(compiler *self, condition *out);
/* For the `timeout` key and --timeout. A number with no unit is seconds. */
bool parse_timeout(const char *text, uint64_t *seconds, pt_error *error);

#endif
