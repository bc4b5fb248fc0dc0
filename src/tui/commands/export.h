/* The :export command, which writes the open view's rows to a CSV or JSON file. */
#ifndef TUI_COMMANDS_EXPORT_H
#define TUI_COMMANDS_EXPORT_H

#include "base/words.h"
#include "tui/state/dashboard.h"

/* The `run` function of its local_command. */
bool export_view(dashboard *self, const words *line, bool force, pt_error *error);

#endif
