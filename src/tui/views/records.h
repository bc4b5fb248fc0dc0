/* What other parts of the dashboard can ask of the Records view. */
#ifndef TUI_VIEWS_RECORDS_H
#define TUI_VIEWS_RECORDS_H

#include "tui/state/dashboard.h"

/* Pins the field under the cursor to the watch panel, or unpins it. Where a peer or a record
 * is selected but no field, it asks which. */
void records_toggle_pin(dashboard *self);

#endif
