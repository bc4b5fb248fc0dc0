#include "game/lang/compiler.h"

#include <ctype.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"

void *compiler_alloc(compiler *self, size_t count, size_t size)
{
    return *PUSH(self->out->allocations, self->out->allocation_count) = xcalloc(count + 1, size);
}

char *compiler_strdup(compiler *self, const char *text)
{
    return memcpy(compiler_alloc(self, strlen(text), 1), text, strlen(text));
}

bool compiler_symbol(compiler *self, const char *name, bool defines, symbol *out)
{
    game_profile *profile = self->out;
    bool asked = !defines && strncmp(name, "asked.", 6) == 0;
    symbol base = 0;
    if (asked && !compiler_symbol(self, name + 6, false, &base))
        return false;
    if (!asked && (!name_valid(name, "") || isdigit((unsigned char)*name) || strchr(name, '-')))
        return fail(self->error, "\"%s\" cannot be a name; use letters, digits and _", name);
    for (*out = 0; *out < profile->symbol_count && !name_equal(profile->symbols[*out].name, name);)
        ++*out;
    if (*out == MAX_SYMBOLS)
        return fail(self->error, "more than %d different names", MAX_SYMBOLS);
    symbol_info *info = &profile->symbols[*out];
    if (*out == profile->symbol_count) {
        profile->symbol_count++;
        *info = (symbol_info){.name = compiler_strdup(self, name), .memory = -1, .asked = base};
    }
    info->defined |= defines || asked;
    if (!defines && !info->used_on)
        info->used_on = self->line;
    return true;
}

void *compiler_lookup(compiler *self, const char *what, const char *name, void *items, size_t count,
                      size_t item_size)
{
    suggestion hint = {.typed = name};
    for (size_t i = 0; i < count; i++) {
        void *item = (char *)items + i * item_size;
        if (name_equal(*(const char **)item, name))
            return item;
        suggest(&hint, *(const char **)item);
    }
    error_set(self->error, "there is no [%s %s]%s", what, name, hint.text);
    return NULL;
}
