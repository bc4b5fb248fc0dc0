/* The dialog that offers a setting's values. */
#ifndef TUI_CHOOSER_H
#define TUI_CHOOSER_H

#include "tui/dashboard.h"

/* A setting with no list of values is typed on the command line instead. */
void chooser_open(dashboard *self, const char *name);

#endif
