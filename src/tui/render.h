/* Puts one whole picture of the dashboard together. */
#ifndef TUI_PICTURE_H
#define TUI_PICTURE_H

#include "tui/dashboard.h"

/* The user sees it after terminal_show(). A hurried one may keep the order of a long table. */
void picture_draw(dashboard *self, bool hurried);

#endif
