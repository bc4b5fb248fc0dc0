/* Lists the matches of :find in place of the view, and goes to the chosen one. */
#ifndef TUI_DIALOGS_MATCH_CHOOSER_H
#define TUI_DIALOGS_MATCH_CHOOSER_H

#include "tui/state/dashboard.h"

/* If nothing has been searched for, the status message says so instead. */
void match_chooser_open(dashboard *self);

#endif
