/* Reads accounts.json, and writes it in the background. Changes wait in a table by name, so the
 * backlog is at most one entry for each account. */
#ifndef SESSION_SERVER_ACCOUNTS_ACCOUNT_FILE_H
#define SESSION_SERVER_ACCOUNTS_ACCOUNT_FILE_H

#include <jansson.h>

#include "os/file.h"
#include "os/workqueue.h"

typedef struct account_file {
    char *path;
    os_file *lock;
    workqueue writer;
    json_t *changes; /* the caller adds entries here, by name; null removes an account */
    /* Only the writer uses these while a write is running. */
    json_t *entries, *batch;
    bool saved;
    pt_error error; /* if saved, "" or a warning */
} account_file;

/* Locks the file, and reads it into `entries`. Close it even if this fails. */
bool account_file_open(account_file *self, const char *folder, pt_error *error);
/* Writes any remaining changes, and waits for that. False if changes were lost. */
bool account_file_close(account_file *self, pt_error *error);

/* Starts writing the changes, or retries a failed write. False if there is nothing to do, or the
 * last write has not been collected from `writer`. After collecting, read `saved` and `error`. */
bool account_file_write(account_file *self);

#endif
