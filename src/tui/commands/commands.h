/* Commands given at the dashboard: checked, confirmed if they are destructive, sent, and followed
 * to their result. Whatever happens, the notice says so. */
#ifndef TUI_COMMANDS_COMMANDS_H
#define TUI_COMMANDS_COMMANDS_H

#include "tui/state/dashboard.h"

/* A line as typed after the colon. */
void commands_run_line(dashboard *self, const char *line);
void commands_run_macro(dashboard *self, const profile_macro *macro);
/* Runs a command whose argument is the selected peer. */
void commands_run_on_selected(dashboard *self, const char *command);

/* Whether this setting could be changed now. If not, the notice says why. */
bool commands_may_set(dashboard *self, const char *setting);
/* Sends a request that needs no more asking. `label` starts each message about it. */
void commands_send(dashboard *self, const admin_command *wanted, const char *label);
/* For client_config, with the dashboard as `user`. */
void commands_on_report(void *user, const client_report *report);

#endif
