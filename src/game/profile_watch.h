/* Notices when a game profile's file changes, and compiles it again, all on a work queue. */
#ifndef GAME_PROFILE_WATCH_H
#define GAME_PROFILE_WATCH_H

#include "app/file_watch.h"
#include "base/words.h"
#include "game/lang/game_profile.h"

/* Zeroed, it watches nothing. */
typedef struct profile_watch {
    file_watch file;
    struct compiled_file *compiled; /* `file` owns it */
} profile_watch;

typedef struct profile_change {
    game_profile *profile; /* the caller frees it; NULL if there is an error */
    words findings;        /* of its review; the caller frees them */
    pt_error error;
} profile_change;

/* `loaded` is what the file gave earlier. A built-in name, a pipe or a terminal is not watched. */
void profile_watch_open(profile_watch *self, const char *name_or_path, const game_profile *loaded);
void profile_watch_close(profile_watch *self);
/* True once for each change, when the file has stayed the same for a moment. It never waits. */
bool profile_watch_update(profile_watch *self, uint64_t now_ms, profile_change *out);

#endif
