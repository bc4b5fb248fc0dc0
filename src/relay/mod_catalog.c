#include "relay/mod_catalog.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "config/options.h"
#include "peertop/session.h"

#define MOD_KINDS "mod,map,gamemode"

static const option mod_options[] = {
    {.name = "kind",
     .kind = OPTION_CHOICE,
     .offset = offsetof(declared_mod, kind),
     .initial = "mod",
     .choices = MOD_KINDS},
    {0},
};

bool mod_catalog_declare(mod_catalog *mods, const ini_section *section, pt_error *error)
{
    if (!pt_session_check_id(section->name, error))
        return ini_blame(error, section, section->line);
    declared_mod *added = PUSH(mods->declared, mods->declared_count);
    added->id = xcheck(strdup(section->name));
    return options_init(mod_options, added, error) &&
           options_read(mod_options, added, section, error);
}

static char *all_declared(const mod_catalog *mods)
{
    buffer list = {0};
    for (size_t i = 0; i < mods->declared_count; i++) {
        buffer_separate(&list, ", ");
        buffer_puts(&list, mods->declared[i].id);
    }
    return xcheck(buffer_take(&list));
}

static bool is_needed(const mod_catalog *mods, const char *id)
{
    char item[INI_LONGEST_LINE];
    for (const char *list = mods->needed; list_next(&list, item, sizeof item);)
        if (strcmp(item, id) == 0)
            return true;
    return false;
}

static bool is_possible(const mod_catalog *mods, const declared_mod *mod, mod_kind kind)
{
    return mod->kind == (int)kind && is_needed(mods, mod->id);
}

static bool check_choice(const mod_catalog *mods, const char *id, mod_kind kind, pt_error *error)
{
    char wanted[PT_MAX_NAME + 1];
    list_item(MOD_KINDS, kind, wanted, sizeof wanted);
    for (size_t i = 0; i < mods->declared_count; i++)
        if (strcmp(mods->declared[i].id, id) == 0 && mods->declared[i].kind != (int)kind)
            return fail(error, "%s is chosen as the %s, but [mod %s] lacks \"kind = %s\"", id,
                        wanted, id, wanted);
    return true;
}

static bool choose(const mod_catalog *mods, char **choice, mod_kind kind, pt_error *error)
{
    if (*choice)
        return check_choice(mods, *choice, kind, error);
    for (size_t i = 0; !*choice && i < mods->declared_count; i++)
        if (is_possible(mods, &mods->declared[i], kind))
            *choice = xcheck(strdup(mods->declared[i].id));
    return true;
}

static bool check_one_gamemode(const mod_catalog *mods, pt_error *error)
{
    buffer list = {0};
    size_t count = 0;
    for (size_t i = 0; i < mods->declared_count; i++) {
        if (!is_possible(mods, &mods->declared[i], MOD_GAMEMODE))
            continue;
        buffer_separate(&list, ", ");
        buffer_puts(&list, mods->declared[i].id);
        count++;
    }
    if (count > 1)
        error_set(error,
                  "%zu gamemodes are possible; choose one with --gamemode, or with gamemode in "
                  "[relay]: %s",
                  count, buffer_text(&list));
    buffer_free(&list);
    return count <= 1;
}

static bool check_count(const mod_catalog *mods, pt_error *error)
{
    char item[PT_MAX_NAME + 1];
    return !list_item(mods->needed, PT_MAX_MODS, item, sizeof item) ||
           fail(error, "a session can need at most %d mods; list fewer in --mods", PT_MAX_MODS);
}

bool mod_catalog_resolve(mod_catalog *mods, pt_error *error)
{
    if (!mods->needed)
        mods->needed = all_declared(mods);
    return check_count(mods, error) && (mods->gamemode || check_one_gamemode(mods, error)) &&
           choose(mods, &mods->gamemode, MOD_GAMEMODE, error) &&
           choose(mods, &mods->map, MOD_MAP, error);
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
    free(mods->needed);
    free(mods->map);
    free(mods->gamemode);
    *mods = (mod_catalog){0};
}
