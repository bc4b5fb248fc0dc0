/* The help page, made from the key table, the command table, the macros and the session. */
#ifndef TUI_VIEWS_HELP_H
#define TUI_VIEWS_HELP_H

#include "tui/state/dashboard.h"

void help_write(const dashboard *self, scroll_text *out);

#endif
