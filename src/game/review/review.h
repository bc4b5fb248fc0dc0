/* Finds the lines of a game profile that compile but can never take effect. The gateway still runs
 * such a profile. */
#ifndef GAME_REVIEW_REVIEW_H
#define GAME_REVIEW_REVIEW_H

#include "base/words.h"
#include "config/inifile.h"

/* Adds a "path:line: ..." finding for each such line, in the file's order. One that may be intended
 * is marked "warning". False if any finding is not a warning, or if the file does not compile. */
bool review_game_profile(const ini_file *file, words *findings);

#endif
