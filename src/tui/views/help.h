/* The help, which lists the keys, the commands, the profile's macros and the session's settings. */
#ifndef TUI_VIEWS_HELP_H
#define TUI_VIEWS_HELP_H

#include "tui/state/dashboard.h"

void help_write(const dashboard *self, scroll_text *out);

#endif
