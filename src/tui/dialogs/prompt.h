/* The two lines that are typed at the foot of the screen: the filter and the command. */
#ifndef TUI_DIALOGS_PROMPT_H
#define TUI_DIALOGS_PROMPT_H

#include "tui/state/dashboard.h"

void prompt_open_filter(dashboard *self);
void prompt_open_command(dashboard *self, const char *text);

#endif
