/* --from and --at: a reading command's answer from a recording, in place of a live session. */
#ifndef CLI_COMMON_FROM_RECORDING_H
#define CLI_COMMON_FROM_RECORDING_H

#include "cli/common/subcommand.h"
#include "history/recording.h"

extern const option archive_flags[];

/* Zeroed, it is closed. */
typedef struct archive {
    char *path, *at; /* as the flags gave them; NULL if they did not */
    recording opened;
    playhead place;
    int64_t time_ms;
} archive;

/* Opens the file, if the flags name one, at the wanted time. It prints its own errors, and what is
 * amiss with the file or with `tables` at that time. Close it either way. */
exit_status archive_open(archive *self, const invocation *call, unsigned tables);
/* Goes over the recording again up to that time, calling `visit` wherever there are new events. */
void archive_walk_events(archive *self, void (*visit)(void *user), void *user);
void archive_close(archive *self);

#endif
