/* The dashboard's reasons not to send a command. Each function fails with one. */
#ifndef TUI_COMMANDS_CHECKS_H
#define TUI_COMMANDS_CHECKS_H

#include "tui/state/dashboard.h"

bool check_writable(const dashboard *self, pt_error *error);
/* Whether the console is writable, connected and has the session's roster. */
bool check_can_send(const dashboard *self, pt_error *error);
bool check_setting(const session_mirror *live, const char *name, pt_error *error);
bool check_available(const session_mirror *live, const command_def *command, pt_error *error);
/* Runs before the confirmation, so that the admin is never asked about a command that must fail. */
bool check_destructive(const session_mirror *live, const command_def *command,
                       const admin_command *wanted, const mirror_peer *peer, pt_error *error);

#endif
