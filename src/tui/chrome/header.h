/* The top of the screen: the session's status and settings, and the state of the connection. */
#ifndef TUI_CHROME_HEADER_H
#define TUI_CHROME_HEADER_H

#include "tui/state/dashboard.h"

void header_draw(dashboard *self, line_writer first, line_writer second);

#endif
