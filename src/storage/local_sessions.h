/* The user's own sessions on this machine. Each has a folder in the user's state, which it locks
 * while it runs and where it leaves its address and public key for consoles to find. */
#ifndef STORAGE_LOCAL_SESSIONS_H
#define STORAGE_LOCAL_SESSIONS_H

#include "base/words.h"
#include "os/file.h"
#include "wire/noise.h"

typedef struct local_session {
    char name[PT_MAX_NAME + 1];
    char address[64];
    uint8_t key[KEY_SIZE];
    bool running;
} local_session;

bool session_name_check(const char *name, pt_error *error);
/* For the caller to free. */
char *local_folder(const char *name, pt_error *error);
/* Fails, naming the owner, for another user's folder: that user could not read what we wrote. */
bool local_check_owner(const char *folder, pt_error *error);
/* Checks its owner, makes it, and removes the temporary files of a run that was killed. */
bool local_prepare(const char *folder, pt_error *error);
/* Prepares a folder and locks it: see os_file_lock(). */
os_open_result local_lock(const char *folder, os_file **lock, pt_error *error);
bool local_is_locked(const char *folder);
/* If it fails, the last run's file is still brought up to date where that is possible. */
bool local_announce(const char *folder, const char *name, const char *address,
                    const uint8_t key[KEY_SIZE], pt_error *error);
/* False, leaving `out` as it is, if no session has run in the folder. */
bool local_read(const char *folder, local_session *out);

/* The names of those that run or have run. */
words local_names(void);
/* False if no session of that name has run. */
bool local_find(const char *name, local_session *out);

#endif
