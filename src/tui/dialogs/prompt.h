/* The two prompts that replace the footer: the filter and the command line. */
#ifndef TUI_DIALOGS_PROMPT_H
#define TUI_DIALOGS_PROMPT_H

#include "tui/state/dashboard.h"

void prompt_open_filter(dashboard *self);
void prompt_open_command(dashboard *self, const char *text);

#endif
