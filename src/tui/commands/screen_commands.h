/* The built-in commands about the screen itself: `:view`, `:theme` and `:save-layout`. */
#ifndef TUI_COMMANDS_SCREEN_COMMANDS_H
#define TUI_COMMANDS_SCREEN_COMMANDS_H

#include "tui/state/dashboard.h"

/* These are members of a local_command. */
bool view_command_run(dashboard *self, const words *line, bool force, pt_error *error);
void view_command_choices(const dashboard *self, buffer *out);
bool theme_command_run(dashboard *self, const words *line, bool force, pt_error *error);
void theme_command_choices(const dashboard *self, buffer *out);
bool save_layout_command_run(dashboard *self, const words *line, bool force, pt_error *error);

#endif
