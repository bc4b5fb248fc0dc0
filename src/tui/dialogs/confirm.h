/* The dialog that asks before a destructive command is sent. */
#ifndef TUI_DIALOGS_CONFIRM_H
#define TUI_DIALOGS_CONFIRM_H

#include "tui/commands/commands.h"

/* Takes ownership of the command and opens the dialog. Does nothing if no command is pending. */
void confirm_if_pending(dashboard *self, pending_command pending);

#endif
