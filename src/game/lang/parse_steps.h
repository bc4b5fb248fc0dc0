/* Parses a game profile's steps: the fields of a packet, its effects, and what a command does. */
#ifndef GAME_LANG_PARSE_STEPS_H
#define GAME_LANG_PARSE_STEPS_H

#include "game/lang/compiler.h"

/* `command` is the command or setting that the step belongs to, or NULL in a layout. */
bool parse_step(compiler *self, const ini_entry *entry, const game_command *command, step *out);

#endif
