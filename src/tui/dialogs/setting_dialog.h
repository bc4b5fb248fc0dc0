/* The dialog for choosing one of a setting's values. */
#ifndef TUI_DIALOGS_SETTING_DIALOG_H
#define TUI_DIALOGS_SETTING_DIALOG_H

#include "tui/state/dashboard.h"

/* Opens the command line instead if the setting has no list of values. */
void setting_dialog_open(dashboard *self, const char *name);

#endif
