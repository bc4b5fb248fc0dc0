/* The user's own sessions on this machine. Each has a folder in the user's state directory, which
 * it locks while it runs and where it writes its address and public key for consoles. */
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
/* Returns the path of a session's folder, for the caller to free; NULL on failure. */
char *local_folder(const char *name, pt_error *error);
/* Fails, naming the owner, if the folder belongs to another user, who could not read our files. */
bool local_check_owner(const char *folder, pt_error *error);
/* Checks the folder's owner, creates it, and removes the temporary files of a killed process. */
bool local_prepare(const char *folder, pt_error *error);
/* Calls local_prepare(), and then os_file_lock() on a file in the folder. */
os_open_result local_lock(const char *folder, os_file **lock, pt_error *error);
bool local_is_locked(const char *folder);
/* Writes the address and key to the folder. If that fails, it still tries to overwrite the previous
 * run's file in place. */
bool local_announce(const char *folder, const char *name, const char *address,
                    const uint8_t key[KEY_SIZE], pt_error *error);
/* Returns false, leaving `out` unchanged, if no session has run in the folder. */
bool local_read(const char *folder, local_session *out);

/* The names of the sessions that are running or have run. */
words local_names(void);
/* Returns false if no session of that name has run. */
bool local_find(const char *name, local_session *out);

#endif
