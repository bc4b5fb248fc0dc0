/* The values that a profile's names have while one packet is read or built, and the arithmetic on
 * them. Text that is made here lasts until scope_reset(). */
#ifndef GAME_LANG_EVAL_H
#define GAME_LANG_EVAL_H

#include "game/lang/game_profile.h"

/* Stands for {peer} until the peer is known. No clean text holds this byte. */
#define PEER_MARK "\xff"

/* A value, and the labels that it is shown by. */
typedef struct datum {
    pt_value value;
    const label_set *labels;
} datum;

typedef struct binding {
    symbol name;
    uint32_t ordinal; /* while building: which field it is, counted from 1 */
    datum is;
} binding;

/* What one connection has remembered: game.memory_size values that own their text. */
datum *memory_create(const game_profile *profile, uint32_t connect_data);
void memory_store(const game_profile *profile, datum *memory, symbol name, const datum *is);
void memory_destroy(const game_profile *profile, datum *memory);

/* Make it with scope_create(): it is large. */
typedef struct scope {
    const game_profile *profile;
    const datum *memory;   /* may be NULL */
    const char *peer;      /* for {peer}; NULL leaves PEER_MARK */
    const size_t *offsets; /* for @name, by symbol; may be NULL */
    bool overflowed;
    size_t count, text_used;
    binding bindings[4096];
    char text[256 * 1024];
} scope;

scope *scope_create(const game_profile *profile);
void scope_reset(scope *self, const datum *memory, const char *peer);
/* Copies a value's text into the scope. */
pt_value scope_keep(scope *self, pt_value value);
/* Hides any earlier value of that name, until `count` is set back. */
static inline void scope_bind(scope *self, symbol name, datum is)
{
    if (self->count == COUNT(self->bindings))
        self->overflowed = true;
    else if (name != SYMBOL_IGNORED)
        self->bindings[self->count++] = (binding){.name = name, .is = is};
}

/* The latest binding at or above position `floor`, or NULL. */
binding *scope_find(scope *self, symbol name, size_t floor);
/* A binding, or else what was remembered, or else unknown. */
datum scope_get(scope *self, symbol name);

datum scope_evaluate(scope *self, const expression *expr);
bool scope_holds(scope *self, const condition *tests);
/* False unless it is a whole number, 0 or more. */
bool scope_count(scope *self, const expression *expr, uint64_t *out);

bool datum_equal(const datum *a, const datum *b);
/* By its labels, if it has any. */
void datum_append(buffer *out, const datum *shown);
/* The position of a mask's lowest bit. */
unsigned mask_shift(uint64_t mask);

#endif
