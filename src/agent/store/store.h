/* A session's admins, invites and bans on disk. Every call here may wait for the disk, so once the
 * agent is open only the clerk's thread makes them. A change that fails changes nothing. */
#ifndef AGENT_STORE_STORE_H
#define AGENT_STORE_STORE_H

#include <jansson.h>

#include "peertop/agent.h"
#include "storage/keys.h"

enum { MAX_ADMINS = 256, MAX_BANS = 10000 }; /* the first counts open invites too */

/* Zeroed, it is closed. */
typedef struct store {
    const char *folder;
    json_t *admins; /* [{name, role, key, added_ms, invite}] */
    json_t *bans;   /* [{id, address, account, name, reason, admin, created_ms, expires_ms}] */
    json_int_t last_ban;
    char own_key[KEY_TEXT_SIZE]; /* of the user who runs the session, or "" */
    pt_error unenrolled;         /* why the disk could not take that user, or "" */
} store;

/* With `enrol`, makes the user who runs the session an owner. Close it even if this fails. */
bool store_open(store *self, const char *folder, bool enrol, pt_error *error);
void store_close(store *self);
/* Copies of the admins, then of the open invites, which have `expires_ms` in place of a key. */
json_t *store_list_admins(const store *self);

/* These take their arguments as an object, and have the form that the clerk runs. After success,
 * `error` is "" or a warning. */
typedef bool (*store_task)(store *self, json_t *args, pt_error *error);
/* In store_admins.c. {hash, name, role, expires_ms, by} */
bool store_invite(store *self, json_t *args, pt_error *error);
/* {hash, key}. It succeeds again for the key that has used the invite. */
bool store_redeem(store *self, json_t *args, pt_error *error);
/* {name}: an admin, an open invite, or both. */
bool store_revoke(store *self, json_t *args, pt_error *error);

/* In store_bans.c. A ban is given whole but for its id, which this adds. */
bool store_ban(store *self, json_t *args, pt_error *error);
/* {id} */
bool store_unban(store *self, json_t *args, pt_error *error);

/* The steps of store_open(). */
bool store_load_admins(store *self, pt_error *error);
bool store_load_bans(store *self, pt_error *error);
bool store_enrol_user(store *self, pt_error *error);

/* A member as text, or "" if it is not text; as a number, or 0. */
const char *member_text(const json_t *object, const char *key);
json_int_t member_number(const json_t *object, const char *key);
/* Reads the list in a stored file, which may be missing. NULL if it is damaged. */
json_t *store_read_list(const store *self, const char *name, bool (*valid)(const json_t *item),
                        json_int_t *last_id, pt_error *error);
/* Writes `fresh`, which it takes, and then puts it in the place of `*list`. */
bool store_commit(const store *self, const char *name, json_t **list, json_t *fresh,
                  json_int_t last_id, pt_error *error);

#endif
