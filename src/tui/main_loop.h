/* The dashboard's event loop: waits for the session and the user, and redraws what has changed. */
#ifndef TUI_MAIN_LOOP_H
#define TUI_MAIN_LOOP_H

#include "app/exit_status.h"
#include "tui/state/dashboard.h"

/* Runs until the user quits or picks another session, or the session refuses this console. */
exit_status main_loop_run(dashboard *dash, pt_error *error);

#endif
