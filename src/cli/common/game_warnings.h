/* Warnings for the commands that run a game profile even if `peertop check` would reject it. */
#ifndef CLI_COMMON_GAME_WARNINGS_H
#define CLI_COMMON_GAME_WARNINGS_H

/* Prints the findings of `check` for a profile file that has loaded. A built-in game has none. */
void warn_of_game_profile(const char *name_or_path);

#endif
