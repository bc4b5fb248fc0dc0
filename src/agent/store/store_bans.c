#include "agent/store/store_bans.h"

#include <string.h>

#include "base/util.h"
#include "os/clock.h"

enum { MAX_BANS = 10000 };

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

/* Returns the bans that have not expired, except the one with that id. NULL if memory runs out. */
static json_t *bans_without(const store *self, json_int_t id)
{
    json_t *inherited = json_array();
    int64_t now_ms = os_wall_ms();
    for (size_t i = 0; i < json_array_size(self->bans); i++) {
        json_t *ban = json_array_get(self->bans, i);
        json_int_t expires_ms = member_number(ban, "expires_ms");
        if (member_number(ban, "id") != id && (!expires_ms || expires_ms > now_ms) &&
            json_array_append(inherited, ban) != 0) {
            json_decref(inherited);
            return NULL;
        }
    }
    return inherited;
}

static bool add_ban(store *self, json_t *args, pt_error *error)
{
    json_t *fresh = bans_without(self, 0);
    json_int_t id = self->last_ban + 1;
    if (json_array_size(fresh) >= MAX_BANS) {
        json_decref(fresh);
        return fail(error, "there are already %d bans; lift some", MAX_BANS);
    }
    if (json_object_set_new(args, "id", json_integer(id)) != 0 ||
        json_array_append_new(fresh, json_deep_copy(args)) != 0) {
        json_decref(fresh);
        return fail_memory(error);
    }
    if (!store_commit(self, "bans", &self->bans, fresh, id, error))
        return false;
    self->last_ban = id;
    return true;
}

/* True if the two have the same text under `key`, or either has none. */
static bool compatible(const json_t *a, const json_t *b, const char *key)
{
    const char *first = member_text(a, key);
    const char *second = member_text(b, key);
    return !*first || !*second || strcmp(first, second) == 0;
}

static bool both_have(const json_t *a, const json_t *b, const char *key)
{
    return *member_text(a, key) && *member_text(b, key);
}

/* Two names or two accounts at one address may be two people, whose bans must end separately. One
 * account at two addresses needs a ban for each address. */
static bool same_player(const json_t *a, const json_t *b)
{
    if (!compatible(a, b, "address") || !compatible(a, b, "account"))
        return false;
    return both_have(a, b, "account") || (both_have(a, b, "address") && compatible(a, b, "name"));
}

static bool change_ban(store *self, size_t position, json_t *args, pt_error *error)
{
    static const char *const inherited[] = {"id", "address", "account", "name", "reason"};
    const json_t *earlier = json_array_get(self->bans, position);
    json_t *fresh = json_copy(self->bans);
    bool ok = fresh != NULL;
    for (size_t i = 0; ok && i < COUNT(inherited); i++) {
        const json_t *member = json_object_get(earlier, inherited[i]);
        if (member && !*member_text(args, inherited[i]))
            ok = json_object_set_new(args, inherited[i], json_deep_copy(member)) == 0;
    }
    if (ok && json_array_set_new(fresh, position, json_deep_copy(args)) == 0)
        return store_commit(self, "bans", &self->bans, fresh, self->last_ban, error);
    json_decref(fresh);
    return fail_memory(error);
}

bool store_ban(store *self, json_t *args, pt_error *error)
{
    int64_t now_ms = os_wall_ms();
    for (size_t i = 0; i < json_array_size(self->bans); i++) {
        const json_t *ban = json_array_get(self->bans, i);
        json_int_t expires_ms = member_number(ban, "expires_ms");
        if ((!expires_ms || expires_ms > now_ms) && same_player(ban, args))
            return change_ban(self, i, args, error);
    }
    return add_ban(self, args, error);
}

bool store_unban(store *self, json_t *args, pt_error *error)
{
    return store_commit(self, "bans", &self->bans, bans_without(self, member_number(args, "id")),
                        self->last_ban, error);
}
