#include "relay/mod_catalog.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "config/options.h"
#include "peertop/session.h"

static const option mod_options[] = {
    {OPTION("kind", OPTION_CHOICE, declared_mod, kind), .initial = "mod",
     .choices = "mod,map,gamemode"},
    {0},
};

bool mod_catalog_declare(mod_catalog *mods, const ini_section *section, pt_error *error)
{
    if (!pt_session_check_id(section->name, error))
        return ini_blame(error, section, section->line);
    declared_mod *added = PUSH(mods->declared, mods->declared_count);
    added->id = xstrdup(section->name);
    added->kind = MOD_PLAIN;
    return options_read(mod_options, added, section, error);
}

static bool is_needed(const mod_catalog *mods, const char *id)
{
    char item[INI_LONGEST_LINE];
    for (const char *list = mods->needed; list_next(&list, item, sizeof item);)
        if (strcmp(item, id) == 0)
            return true;
    return false;
}

static bool check_choice(const mod_catalog *mods, const char *id, mod_kind kind, pt_error *error)
{
    const char *wanted = kind == MOD_MAP ? "map" : "gamemode";
    for (size_t i = 0; i < mods->declared_count; i++)
        if (strcmp(mods->declared[i].id, id) == 0 && mods->declared[i].kind != (int)kind)
            return fail(error, "%s is chosen as the %s, but [mod %s] lacks \"kind = %s\"", id,
                        wanted, id, wanted);
    return true;
}

/* With no choice made, takes the first needed mod of that kind. A gamemode must be the only one. */
static bool choose(const mod_catalog *mods, char **choice, mod_kind kind, pt_error *error)
{
    if (*choice)
        return check_choice(mods, *choice, kind, error);
    buffer list = {0};
    size_t count = 0;
    for (size_t i = 0; i < mods->declared_count; i++) {
        const declared_mod *mod = &mods->declared[i];
        if (mod->kind != (int)kind || !is_needed(mods, mod->id))
            continue;
        buffer_printf(&list, "%s%s", count ? ", " : "", mod->id);
        if (count++ == 0)
            *choice = xstrdup(mod->id);
    }
    bool ambiguous = kind == MOD_GAMEMODE && count > 1;
    if (ambiguous)
        error_set(error,
                  "%zu gamemodes are possible; choose one with --gamemode, or with gamemode in "
                  "[relay]: %s",
                  count, buffer_text(&list));
    buffer_free(&list);
    return !ambiguous;
}

bool mod_catalog_resolve(mod_catalog *mods, pt_error *error)
{
    char item[PT_MAX_NAME + 1];
    if (!mods->needed) {
        buffer list = {0};
        for (size_t i = 0; i < mods->declared_count; i++)
            buffer_printf(&list, "%s%s", i ? ", " : "", mods->declared[i].id);
        mods->needed = xcheck(buffer_take(&list));
    }
    if (list_item(mods->needed, PT_MAX_MODS, item, sizeof item))
        return fail(error, "a session can need at most %d mods; list fewer in --mods", PT_MAX_MODS);
    if (!choose(mods, &mods->gamemode, MOD_GAMEMODE, error))
        return false;
    return choose(mods, &mods->map, MOD_MAP, error);
}

void mod_catalog_write(const mod_catalog *mods, buffer *out)
{
    for (size_t i = 0; i < mods->declared_count; i++) {
        buffer_printf(out, "\n[mod %s]\n", mods->declared[i].id);
        options_write(mod_options, &mods->declared[i], out);
    }
}

void mod_catalog_free(mod_catalog *mods)
{
    for (size_t i = 0; i < mods->declared_count; i++)
        free(mods->declared[i].id);
    free(mods->declared);
    *mods = (mod_catalog){0};
}
