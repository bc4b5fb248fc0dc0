/* --from and --at: answers a query from a recording or the session's history, not live. */
#ifndef CLI_COMMON_FROM_RECORDING_H
#define CLI_COMMON_FROM_RECORDING_H

#include "cli/common/from_history.h"
#include "history/recording.h"

extern const option recording_flags[];

/* A zeroed one is closed. */
typedef struct from_recording {
    char *path, *at; /* the flags' values; NULL if not given */
    recording opened;
    from_history kept; /* for --at with no --from */
    history fetched;
    playhead place;
    int64_t time_ms;
} from_recording;

/* If --from was given, opens the file and seeks to --at. Prints its own errors, and warns if the
 * file is damaged or `tables` were incomplete at that time. Close it even after a failure. */
exit_status from_recording_open(from_recording *self, const invocation *call, unsigned tables);
/* For --at with no --from: connects, and fetches those tables at that time. */
exit_status from_recording_fetch(from_recording *self, cli_connection *connection, unsigned tables);
/* Replays the events up to --at, and calls `on_events` whenever there are new ones. */
exit_status from_recording_walk_events(from_recording *self, void (*on_events)(void *user),
                                       void *user);
void from_recording_close(from_recording *self);

#endif
