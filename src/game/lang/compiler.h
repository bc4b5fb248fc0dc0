/* The state of compiling a game profile: its memory, its names, and the line being parsed. */
#ifndef GAME_LANG_COMPILER_H
#define GAME_LANG_COMPILER_H

#include "base/words.h"
#include "game/lang/game_profile.h"

typedef struct compiler {
    game_profile *out;
    pt_error *error;
    int line;
    words tokens; /* of the line's right side; a text token starts with a double quote */
    size_t next;
} compiler;

/* Zeroed memory, and a copy of a string, both freed with the game profile. */
void *compiler_alloc(compiler *self, size_t count, size_t size);
char *compiler_strdup(compiler *self, const char *text);
/* Finds or adds a name, and fails if it is not valid. `defines`: this line gives it a value. */
bool compiler_symbol(compiler *self, const char *name, bool defines, symbol *out);
/* Finds a struct by its first member, a name. Otherwise sets an error that suggests a near name. */
void *compiler_lookup(compiler *self, const char *what, const char *name, void *items, size_t count,
                      size_t item_size);
#define LOOKUP(self, what, name, items, count)                                                     \
    compiler_lookup(self, what, name, (self)->out->items, (self)->out->count,                      \
                    sizeof *(self)->out->items)

#endif
