/* An invite: one string with all that a new admin needs, and the file by which a session knows it.
 * The session is given only the secret's hash, so nothing that it stores or logs lets anyone in. */
#ifndef STORAGE_INVITE_H
#define STORAGE_INVITE_H

#include <jansson.h>

#include "base/buffer.h"
#include "peertop/agent.h"
#include "wire/noise.h"

#define INVITE_PREFIX "ptinvite1_"
#define INVITE_MISPLACED                                                                           \
    "an invite is a secret, and only \"join\" takes one; to cancel it, revoke its name"

enum { INVITE_SECRET_SIZE = 16, INVITE_HASH_SIZE = 65, INVITE_LONGEST_SECONDS = 30 * 86400 };

typedef struct invite {
    uint8_t key[KEY_SIZE]; /* the session's */
    uint8_t secret[INVITE_SECRET_SIZE];
    char session[PT_MAX_NAME + 1];
    char address[280];
} invite;

void invite_format(const invite *offer, buffer *out);
/* The error never repeats the text. */
bool invite_parse(const char *text, invite *out, pt_error *error);
/* In hex. Returns `out`. */
const char *invite_hash(const uint8_t secret[INVITE_SECRET_SIZE], char out[INVITE_HASH_SIZE]);

bool admin_name_check(const char *name, pt_error *error);
/* Each open invite is a file of its own, named by its hash, so that one can be added to the folder
 * of a session that is running. It holds a name, a role, `expires_ms`, and the admin that it is
 * `by`, if any. */
char *invite_path(const char *folder, const char *hash);
bool invite_save(const char *folder, const char *hash, const char *name, pt_role role,
                 int64_t expires_ms, const char *by, pt_error *error);
/* NULL if it is missing or damaged. */
json_t *invite_load(const char *folder, const char *hash, pt_error *error);

#endif
