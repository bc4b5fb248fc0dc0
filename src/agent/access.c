#include "agent/access.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "base/os.h"
#include "base/text.h"
#include "base/util.h"
#include "wire/admin.h"
#include "wire/keys.h"
#include "wire/stored.h"

static const char format[] = "peertop admins";

static bool append(access_list *self, const admin *added)
{
    admin *admins = array_grow(self->admins, self->count, sizeof *admins);
    if (!admins)
        return false;
    self->admins = admins;
    admins[self->count++] = *added;
    return true;
}

static bool read_admin(access_list *self, json_t *item)
{
    const char *name;
    const char *role;
    const char *key;
    json_int_t added_ms;
    if (json_unpack(item, "{s:s, s:s, s:s, s:I}", "name", &name, "role", &role, "key", &key,
                    "added_ms", &added_ms) != 0)
        return false;
    admin found = {.role = role_named(role), .added_ms = added_ms};
    text_copy(found.name, sizeof found.name, name);
    return found.role != PT_ROLE_DEFAULT && key_parse(key, found.key) && append(self, &found);
}

bool access_load(access_list *self, const char *folder, pt_error *error)
{
    self->path = text_format("%s/admins.json", folder);
    if (!self->path)
        return fail_memory(error);
    if (!os_exists(self->path))
        return true;
    json_t *root = stored_read(self->path, format, error);
    if (!root)
        return false;
    json_t *list = json_object_get(root, "admins");
    bool ok = json_is_array(list);
    for (size_t i = 0; ok && i < json_array_size(list); i++)
        ok = read_admin(self, json_array_get(list, i));
    json_decref(root);
    return ok || stored_damaged(self->path, error);
}

static bool save(const access_list *self, pt_error *error)
{
    json_t *list = json_array();
    for (size_t i = 0; i < self->count; i++) {
        const admin *one = &self->admins[i];
        char key[KEY_TEXT_SIZE];
        json_t *item =
            json_pack("{s:s, s:s, s:s, s:I}", "name", one->name, "role", role_name(one->role),
                      "key", key_format(one->key, key), "added_ms", (json_int_t)one->added_ms);
        if (json_array_append_new(list, item) != 0) {
            json_decref(list);
            return fail_memory(error);
        }
    }
    return stored_write(self->path, format, json_pack("{s:o}", "admins", list), true, error);
}

bool access_enrol_user(access_list *self, pt_error *error)
{
    key_pair user;
    if (!user_key_open(&user, error))
        return false;
    admin owner = {.role = PT_ROLE_OWNER, .added_ms = os_wall_ms()};
    memcpy(owner.key, user.public_key, KEY_SIZE);
    sodium_memzero(&user, sizeof user);
    if (access_find(self, owner.key))
        return true;
    os_user_name(owner.name, sizeof owner.name);
    return append(self, &owner) ? save(self, error) : fail_memory(error);
}

const admin *access_find(const access_list *self, const uint8_t key[KEY_SIZE])
{
    for (size_t i = 0; i < self->count; i++)
        if (sodium_memcmp(self->admins[i].key, key, KEY_SIZE) == 0)
            return &self->admins[i];
    return NULL;
}

void access_free(access_list *self)
{
    free(self->path);
    free(self->admins);
    *self = (access_list){0};
}
