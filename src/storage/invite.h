/* Invites: the string that a new admin joins with, and the session's file for it. The session gets
 * only the secret's hash, so nothing that it stores or logs can be used to join. */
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

void invite_format(const invite *self, buffer *out);
/* The error never quotes the text, which is a secret. */
bool invite_parse(const char *text, invite *out, pt_error *error);
/* Writes the hash in hex, and returns `out`. */
const char *invite_hash(const uint8_t secret[INVITE_SECRET_SIZE], char out[INVITE_HASH_SIZE]);
bool invite_hash_valid(const char *hash);

bool admin_name_check(const char *name, pt_error *error);
/* Each unused invite has its own file, named by its hash, so that one can be added while the
 * session runs. The file holds `name`, `role`, `expires_ms` and optionally `by`, the inviting
 * admin. */
bool invite_save(const char *folder, const char *hash, const char *name, pt_role role,
                 int64_t expires_ms, const char *by, pt_error *error);
/* Succeeds if there is no such invite. */
bool invite_remove(const char *folder, const char *hash, pt_error *error);
/* `hash` must be valid. Returns NULL if the file is missing or damaged, or memory runs out. */
json_t *invite_load(const char *folder, const char *hash, pt_error *error);

#endif
