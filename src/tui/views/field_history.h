/* The page about one field of a record: what it has been. */
#ifndef TUI_FIELD_H
#define TUI_FIELD_H

#include "tui/dashboard.h"

void field_describe(dashboard *self, const model_record *record, size_t field, page *out);

#endif
