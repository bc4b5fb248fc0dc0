/* The keys that copy text to the terminal's clipboard. */
#ifndef TUI_COPY_H
#define TUI_COPY_H

#include "tui/state/dashboard.h"

/* Copies the open detail, comparison or help; or the cell under the column cursor; or the row. */
void copy_shown(dashboard *self);
void copy_row(dashboard *self);

#endif
