/* The dialog that shows, hides and reorders the columns of the open table. */
#ifndef TUI_DIALOGS_COLUMN_CHOOSER_H
#define TUI_DIALOGS_COLUMN_CHOOSER_H

#include "tui/state/dashboard.h"

void column_chooser_open(dashboard *self);

#endif
