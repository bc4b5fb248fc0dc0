/* Who may administer a session: the admins in its folder, known by their keys. */
#ifndef AGENT_ACCESS_H
#define AGENT_ACCESS_H

#include "peertop/agent.h"
#include "wire/noise.h"

typedef struct admin {
    char name[PT_MAX_NAME + 1];
    pt_role role;
    uint8_t key[KEY_SIZE];
    int64_t added_ms;
} admin;

/* Zeroed, it is empty. */
typedef struct access_list {
    char *path;
    admin *admins;
    size_t count;
} access_list;

/* Free it even if this fails. */
bool access_load(access_list *self, const char *folder, pt_error *error);
/* Makes the user who runs the session an owner, if they are not yet an admin. */
bool access_enrol_user(access_list *self, pt_error *error);
/* NULL for a stranger. */
const admin *access_find(const access_list *self, const uint8_t key[KEY_SIZE]);
void access_free(access_list *self);

#endif
