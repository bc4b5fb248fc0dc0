/* A second ban of one player changes the first, so that one unban lets the player back. It is
 * decided on the disk thread, which also sees a first ban that has not been acknowledged yet. */
#include <string.h>

#include "agent/moderation/bans.h"
#include "os/os.h"

/* True also if either has none. */
static bool agree(const json_t *a, const json_t *b, const char *key)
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
    if (!agree(a, b, "address") || !agree(a, b, "account"))
        return false;
    return both_have(a, b, "account") || (both_have(a, b, "address") && agree(a, b, "name"));
}

static bool change(store *files, size_t position, json_t *args, pt_error *error)
{
    static const char *const kept[] = {"id", "address", "account", "name", "reason"};
    const json_t *earlier = json_array_get(files->bans, position);
    json_t *fresh = json_copy(files->bans);
    bool ok = fresh != NULL;
    for (size_t i = 0; ok && i < COUNT(kept); i++) {
        const json_t *member = json_object_get(earlier, kept[i]);
        if (member && !*member_text(args, kept[i]))
            ok = json_object_set_new(args, kept[i], json_deep_copy(member)) == 0;
    }
    if (ok && json_array_set_new(fresh, position, json_deep_copy(args)) == 0)
        return store_commit(files, "bans", &files->bans, fresh, files->last_ban, error);
    json_decref(fresh);
    return fail_memory(error);
}

bool store_ban_or_change(store *files, json_t *args, pt_error *error)
{
    int64_t now_ms = os_wall_ms();
    for (size_t i = 0; i < json_array_size(files->bans); i++) {
        const json_t *ban = json_array_get(files->bans, i);
        json_int_t expires_ms = member_number(ban, "expires_ms");
        if ((!expires_ms || expires_ms > now_ms) && same_player(ban, args))
            return change(files, i, args, error);
    }
    return store_ban(files, args, error);
}
