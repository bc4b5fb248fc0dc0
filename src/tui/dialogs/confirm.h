/* The dialog that asks before a destructive command. */
#ifndef TUI_DIALOGS_CONFIRM_H
#define TUI_DIALOGS_CONFIRM_H

#include "tui/state/dashboard.h"

/* Takes over a request that is already pinned, and leaves `wanted` empty. `peer` may be NULL. */
void confirm_open(dashboard *self, admin_command *wanted, const command_def *command,
                  const mirror_peer *peer, const char *label);

#endif
