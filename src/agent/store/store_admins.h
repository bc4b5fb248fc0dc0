/* The admins and the open invites on disk. */
#ifndef AGENT_STORE_STORE_ADMINS_H
#define AGENT_STORE_STORE_ADMINS_H

#include "agent/store/store_file.h"

enum { MAX_ADMINS = 256 }; /* including open invites */

bool store_load_admins(store *self, pt_error *error);
/* Makes the user who runs the session an owner. A failure to save that only sets `unenrolled`. */
bool store_enrol_user(store *self, pt_error *error);
/* Returns copies of the admins, then of the open invites, which have `expires_ms` and no key. NULL
 * if memory runs out. */
json_t *store_list_admins(const store *self);

/* Arguments: {hash, name, role, expires_ms, by}. */
bool store_invite(store *self, json_t *args, pt_error *error);
/* Arguments: {hash, key}. Repeating it with the key that used the invite succeeds. */
bool store_redeem(store *self, json_t *args, pt_error *error);
/* Arguments: {name}, of an admin, an open invite, or both. */
bool store_revoke(store *self, json_t *args, pt_error *error);

#endif
