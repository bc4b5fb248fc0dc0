/* Parses `split by`, `parse as` and JSON paths, and checks that each step suits its format. */
#ifndef GAME_LANG_PARSE_FORMATS_H
#define GAME_LANG_PARSE_FORMATS_H

#include "game/lang/compiler.h"

/* The right side of a STEP_SPLIT or a STEP_PARSE. */
bool parse_format(compiler *self, step *out);
/* What follows `at`. */
bool parse_json_path(compiler *self, json_path *out);
/* The path of a field that has no `at`. */
json_path json_path_of_key(compiler *self, const char *key);
/* Call it for each step of a layout, in order. It keeps the layout's `format`, `opens` and
 * `misfits` up to date. */
bool check_format(compiler *self, layout *owner, step *added);

#endif
