/* The mods that a relay's file declares, and what the session then needs and plays. */
#ifndef RELAY_MOD_CATALOG_H
#define RELAY_MOD_CATALOG_H

#include "base/buffer.h"
#include "config/inifile.h"

typedef enum mod_kind { MOD_PLAIN, MOD_MAP, MOD_GAMEMODE } mod_kind;

typedef struct declared_mod {
    char *id;
    int kind; /* a mod_kind */
} declared_mod;

/* Each text is owned, and is NULL until something sets it. */
typedef struct mod_catalog {
    declared_mod *declared;
    size_t declared_count;
    char *needed; /* ids with commas between them */
    char *map, *gamemode;
} mod_catalog;

/* Takes one [mod author:name] section. */
bool mod_catalog_declare(mod_catalog *mods, const ini_section *section, pt_error *error);
/* Works out what was left unset. Afterwards `needed` is never NULL. */
bool mod_catalog_resolve(mod_catalog *mods, pt_error *error);
/* Appends the sections, as `peertop check` prints them. */
void mod_catalog_write(const mod_catalog *mods, buffer *out);
void mod_catalog_free(mod_catalog *mods);

#endif
