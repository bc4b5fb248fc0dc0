/* The dialog that offers a setting's values. */
#ifndef TUI_DIALOGS_SETTING_DIALOG_H
#define TUI_DIALOGS_SETTING_DIALOG_H

#include "tui/state/dashboard.h"

/* A setting with no list of values is typed on the command line instead. */
void setting_dialog_open(dashboard *self, const char *name);

#endif
