/* The dashboard's entry points, for the command line. */
#ifndef TUI_TUI_H
#define TUI_TUI_H

#include "console/client/target.h"
#include "history/recording.h"

/* Runs until the user quits or os_stop_requested(), and restores the terminal. Unless it returns
 * STATUS_DONE, `error` says why. */
exit_status tui_run(const profile *settings, const target *where, pt_error *error);
/* Like tui_run(), but replays a recording, paused at `time_ms`. `path` is only for display. */
exit_status tui_replay(const profile *settings, const recording *file, const char *path,
                       int64_t time_ms, pt_error *error);

/* Checks the profile's [keys] and [colors] and its macros' keys. With `canonical`, appends those
 * two sections in the form that `peertop check` prints. */
bool tui_check_profile(const profile *settings, buffer *canonical, pt_error *error);

#endif
