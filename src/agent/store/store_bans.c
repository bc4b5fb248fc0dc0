/* The bans on disk. */
#include "agent/store/store.h"

#include "base/util.h"
#include "os/os.h"

/* An expiry that is not a number must not be read as "never". */
static bool valid_ban(const json_t *item)
{
    const json_t *expiry = json_object_get(item, "expires_ms");
    return member_number(item, "id") > 0 &&
           (!expiry || json_is_null(expiry) || json_is_integer(expiry)) &&
           (*member_text(item, "address") || *member_text(item, "account"));
}

bool store_load_bans(store *self, pt_error *error)
{
    self->bans = store_read_list(self, "bans", valid_ban, &self->last_ban, error);
    for (size_t i = 0; i < json_array_size(self->bans); i++)
        self->last_ban = MAX(self->last_ban, member_number(json_array_get(self->bans, i), "id"));
    return self->bans != NULL;
}

/* Those that have not expired, less one. NULL if memory runs out. */
static json_t *bans_without(const store *self, json_int_t id)
{
    json_t *kept = json_array();
    int64_t now_ms = os_wall_ms();
    for (size_t i = 0; i < json_array_size(self->bans); i++) {
        json_t *ban = json_array_get(self->bans, i);
        json_int_t expires_ms = member_number(ban, "expires_ms");
        if (member_number(ban, "id") != id && (!expires_ms || expires_ms > now_ms) &&
            json_array_append(kept, ban) != 0) {
            json_decref(kept);
            return NULL;
        }
    }
    return kept;
}

bool store_ban(store *self, json_t *args, pt_error *error)
{
    json_t *fresh = bans_without(self, 0);
    json_int_t id = self->last_ban + 1;
    bool ok = json_array_size(fresh) < MAX_BANS ||
              fail(error, "there are already %d bans; lift some", MAX_BANS);
    ok = ok && ((json_object_set_new(args, "id", json_integer(id)) == 0 &&
                 json_array_append_new(fresh, json_deep_copy(args)) == 0) ||
                fail_memory(error));
    if (!ok)
        json_decref(fresh);
    ok = ok && store_commit(self, "bans", &self->bans, fresh, id, error);
    self->last_ban += ok;
    return ok;
}

bool store_unban(store *self, json_t *args, pt_error *error)
{
    return store_commit(self, "bans", &self->bans, bans_without(self, member_number(args, "id")),
                        self->last_ban, error);
}
