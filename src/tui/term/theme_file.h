/* Theme files: the built-in ones of ini/themes, a user's own, and which of them a profile chooses.
 */
#ifndef TUI_TERM_THEME_FILE_H
#define TUI_TERM_THEME_FILE_H

#include "console/profile/profile.h"
#include "tui/term/theme.h"

/* A theme is chosen by a built-in's name, or by a path, which has a slash or ends in .ini. */
bool theme_is_path(const char *choice);
/* Appends the names of the built-in themes to an empty buffer, separated by commas. */
void theme_list(buffer *out);
/* The profile's choice, with a relative path resolved from its folder. The caller frees it. */
char *theme_chosen_by(const profile *settings);

/* With a path, this waits for the disk. */
bool theme_load(const char *choice, theme *out, pt_error *error);
bool theme_from_file(const ini_file *file, theme *out, pt_error *error);

/* These append the canonical form of a theme file, or of a profile's [colors], unless `canonical`
 * is NULL. The second does not open a theme file that the profile names. */
bool theme_check_file(const ini_file *file, buffer *canonical, pt_error *error);
bool theme_check_profile(const profile *settings, buffer *canonical, pt_error *error);

#endif
