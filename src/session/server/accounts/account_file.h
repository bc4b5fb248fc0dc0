/* accounts.json, and the thread that writes it. Changes wait in a table by name, so the backlog is
 * at most one entry for each account. */
#ifndef SESSION_SERVER_ACCOUNTS_ACCOUNT_FILE_H
#define SESSION_SERVER_ACCOUNTS_ACCOUNT_FILE_H

#include <jansson.h>

#include "peertop/types.h"

typedef struct account_file account_file;

/* Locks and reads it. `entries` gets an object of the accounts by name, for the caller to release.
 */
account_file *account_file_open(const char *folder, json_t **entries, pt_error *error);
/* Writes what is left, and waits for that. False if changes were lost. */
bool account_file_close(account_file *self, pt_error *error);
const char *account_file_path(const account_file *self);

/* Takes `entry`; json_null() removes the account. False if memory runs out. */
bool account_file_put(account_file *self, const char *name, json_t *entry);
/* Starts to write what has been put, unless a write is under way or not yet collected. Returns
 * whether it did. */
bool account_file_write(account_file *self);
/* True once for each write that has ended. If it `saved`, `error` is "" or a warning. */
bool account_file_collect(account_file *self, bool *saved, pt_error *error);
bool account_file_working(account_file *self);

#endif
