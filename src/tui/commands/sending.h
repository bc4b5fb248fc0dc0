/* Sends the dashboard's commands, and reports what becomes of each in the status message. */
#ifndef TUI_COMMANDS_SENDING_H
#define TUI_COMMANDS_SENDING_H

#include "tui/state/dashboard.h"

void report_not_sent(dashboard *self, const char *why);
/* Sends a command with no further checks. `label` starts each message about it. */
void commands_send(dashboard *self, const admin_command *command, const char *label);
/* The `report` callback of client_config, whose `user` is the dashboard. */
void commands_on_report(void *user, const client_report *report);

#endif
