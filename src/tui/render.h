/* Puts one whole picture of the dashboard together. */
#ifndef TUI_RENDER_H
#define TUI_RENDER_H

#include "tui/state/dashboard.h"

/* The user sees it after terminal_show(). A hurried one may keep the order of a long table. */
void render_frame(dashboard *self, bool hurried);

#endif
