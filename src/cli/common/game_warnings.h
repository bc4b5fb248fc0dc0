/* For the commands that load a game profile, and run it even if `peertop check` finds fault. */
#ifndef CLI_COMMON_GAME_WARNINGS_H
#define CLI_COMMON_GAME_WARNINGS_H

/* Prints what `check` would, for a profile that has loaded. A shipped game has nothing to print. */
void warn_of_game_profile(const char *name_or_path);

#endif
