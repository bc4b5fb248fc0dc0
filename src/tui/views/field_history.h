/* The page about one field of a record: what it has been. */
#ifndef TUI_VIEWS_FIELD_HISTORY_H
#define TUI_VIEWS_FIELD_HISTORY_H

#include "tui/state/dashboard.h"

void field_history_write(dashboard *self, const mirror_record *record, size_t field,
                         scroll_text *out);

#endif
