/* Parses the sections of a game profile: their options, labels, fields and steps. */
#ifndef GAME_LANG_PARSE_SECTIONS_H
#define GAME_LANG_PARSE_SECTIONS_H

#include "game/lang/compiler.h"

/* In parsing order: each kind needs only the earlier kinds, and the names of the later ones. */
#define SECTIONS                                                                                   \
    "enum NAME,flags NAME,record NAME,game,group NAME,packet NAME,setting NAME,command NAME"
enum {
    SECTION_ENUM,
    SECTION_FLAGS,
    SECTION_RECORD,
    SECTION_GAME,
    SECTION_GROUP,
    SECTION_PACKET,
    SECTION_SETTING,
    SECTION_COMMAND,
    SECTION_KINDS
};

/* Fills in `item`, the struct for that kind of section. Errors start with "path:line: ". */
bool parse_section(compiler *self, const ini_section *section, int kind, void *item);

#endif
