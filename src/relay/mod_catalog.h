/* The mods that a relay's config file declares, and the mods, map and gamemode chosen from them. */
#ifndef RELAY_MOD_CATALOG_H
#define RELAY_MOD_CATALOG_H

#include "base/buffer.h"
#include "config/inifile.h"

typedef enum mod_kind { MOD_PLAIN, MOD_MAP, MOD_GAMEMODE } mod_kind;

typedef struct declared_mod {
    char *id;
    int kind; /* a mod_kind */
} declared_mod;

typedef struct mod_catalog {
    declared_mod *declared;
    size_t declared_count;
    /* These are options of the relay, freed with its option table. */
    char *needed; /* ids with commas between them */
    char *map, *gamemode;
} mod_catalog;

/* Reads one [mod author:name] section. */
bool mod_catalog_declare(mod_catalog *mods, const ini_section *section, pt_error *error);
/* Fills in `needed`, `map` and `gamemode` from the declared mods, where they were not set. */
bool mod_catalog_resolve(mod_catalog *mods, pt_error *error);
/* Appends the sections, as `peertop check` prints them. */
void mod_catalog_write(const mod_catalog *mods, buffer *out);
void mod_catalog_free(mod_catalog *mods);

#endif
