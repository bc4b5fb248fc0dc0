/* What the files that compile a game profile share. Errors get their line in compile.c. */
#ifndef GAME_LANG_COMPILER_H
#define GAME_LANG_COMPILER_H

#include "base/words.h"
#include "game/lang/game_profile.h"

/* Where a step was written. */
typedef struct step_place {
    const step *at, *section_end;
    const ini_section *section;
    int line;
} step_place;

typedef struct compiler {
    game_profile *out;
    pt_error *error;
    int line;
    words tokens; /* of the line's right side; text starts with a double quote */
    size_t next;
    step_place *places; /* of every step; they last as long as the game */
    size_t place_count;
} compiler;

/* Fills in `out`, for the caller to free. After a failure there is nothing to free. */
bool compiler_run(compiler *self, const ini_file *file);
const step_place *compiler_place(const compiler *self, const step *one);
/* Offers each of a set's labels, and returns the hint's text. */
const char *labels_suggest(suggestion *hint, const label_set *set);

/* Zeroed memory, and a copy of text, that last as long as the game. */
void *compiler_alloc(compiler *self, size_t count, size_t size);
char *compiler_keep(compiler *self, const char *text);
/* False, with an error, if it cannot be a name. */
bool compiler_symbol(compiler *self, const char *name, bool defines, symbol *out);
/* Finds an item, by the name that it starts with, or sets an error that suggests one. */
void *compiler_lookup(compiler *self, const char *what, const char *name, void *items, size_t count,
                      size_t item_size);
#define LOOKUP(self, what, name, items, count)                                                     \
    compiler_lookup(self, what, name, (self)->out->items, (self)->out->count,                      \
                    sizeof *(self)->out->items)

/* Splits an entry's value into `tokens`, and gives them back in one form. */
const char *tokens_read(compiler *self, const ini_entry *entry);
/* "" at the end. */
const char *token_peek(const compiler *self);
const char *token_take(compiler *self);
bool token_accept(compiler *self, const char *word);
bool parse_expression(compiler *self, expression *out);
bool parse_condition(compiler *self, condition *out);

/* `owner` is the command or setting that the step belongs to, or NULL in a layout. */
bool parse_step(compiler *self, const ini_entry *entry, const game_command *owner, step *out);

#endif
