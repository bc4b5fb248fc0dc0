/* A session's folder and key, and its entry among the user's own sessions. */
#ifndef AGENT_STORE_SESSION_DIR_H
#define AGENT_STORE_SESSION_DIR_H

#include "os/file.h"
#include "os/log.h"
#include "wire/noise.h"

typedef struct session_dir {
    char *folder;
    char *local_folder; /* where consoles look; NULL for a service with no home folder */
    os_file *lock, *local_lock;
    key_pair key;
    log_sink log;
} session_dir;

/* Close it even if this fails. */
bool session_dir_open(session_dir *self, const char *session, const char *state_dir,
                      const log_sink *log, pt_error *error);
/* Writes the admin address and public key where consoles will find them. A failure to write is
 * only logged. */
bool session_dir_announce(const session_dir *self, const char *session, const char *address,
                          pt_error *error);
void session_dir_close(session_dir *self);

#endif
