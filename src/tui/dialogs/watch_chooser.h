/* The dialog that pins a record's fields to the watch panel, for views with no field cursor. */
#ifndef TUI_DIALOGS_WATCH_CHOOSER_H
#define TUI_DIALOGS_WATCH_CHOOSER_H

#include "tui/state/dashboard.h"

/* The record must have a field. */
void watch_chooser_open(dashboard *self, const mirror_record *record);

#endif
