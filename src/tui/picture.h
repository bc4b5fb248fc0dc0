/* Puts one whole picture of the dashboard together. */
#ifndef TUI_PICTURE_H
#define TUI_PICTURE_H

#include "tui/dashboard.h"

/* The user sees it after terminal_show(). */
void picture_draw(dashboard *self);

#endif
