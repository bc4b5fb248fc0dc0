#include "tui/commands/checks.h"

#include "base/parse.h"
#include "console/commands/peer_match.h"
#include "tui/state/display.h"
#include "wire/usage.h"
#include "wire/who.h"

bool check_writable(const dashboard *self, pt_error *error)
{
    if (self->settings->readonly)
        return fail(error, "this console is read-only, so commands are off");
    return true;
}

/* Without these tables, we cannot tell which commands need confirming, or whom they affect. */
bool check_can_send(const dashboard *self, pt_error *error)
{
    unsigned needed =
        TABLE_BIT(TABLE_COMMANDS) | TABLE_BIT(TABLE_SETTINGS) | TABLE_BIT(TABLE_PEERS);
    if (!self->client)
        return fail(error, "this is a replay, so commands are off");
    if (!check_writable(self, error))
        return false;
    if (client_state_of(self->client) != CLIENT_LIVE)
        return fail(error, "%s", client_trouble(self->client));
    if ((dashboard_live(self)->synced & needed) != needed)
        return fail(error, "the session's roster is still arriving; try again in a moment");
    return true;
}

static bool check_role(const session_mirror *live, const char *what, pt_role needed,
                       pt_error *error)
{
    if (live->role < needed)
        return fail(error, "%s needs the %s role, and you are a %s", what, role_name(needed),
                    role_name(live->role));
    return true;
}

bool check_setting(const session_mirror *live, const char *name, pt_error *error)
{
    const setting_def *setting = mirror_find_setting(live, name);
    if (!setting)
        return fail(error, "this session has no setting \"%s\"", name);
    if (setting->read_only)
        return fail(error, "%s is read-only: %s", name, setting->read_only);
    return check_role(live, name, setting->role, error);
}

/* Says why a PEER argument does not name exactly one peer. */
static bool fail_peer_lookup(const session_mirror *live, const char *argument, pt_error *error)
{
    peer_ref wanted = peer_ref_in(live, argument);
    buffer names = {0};
    for (const mirror_peer *peer = id_map_first(&live->peers); peer; peer = id_map_next(peer)) {
        if (names.size < sizeof error->text &&
            peer_ref_matches(&wanted, peer->entry.id, peer->name))
            buffer_printf(&names, "%s%s", names.size ? " or " : "",
                          display_peer(live, peer->entry.id).text);
    }
    if (names.size)
        error_set(error, "\"%s\" could be %s; write id:NUMBER", argument, buffer_text(&names));
    else
        error_set(error, "no peer in the session is \"%s\"", argument);
    buffer_free(&names);
    return false;
}

/* Only the session can tell whether it remembers a name that is not on the roster. */
static bool may_be_absent(const session_mirror *live, const char *who)
{
    peer_ref wanted = peer_ref_in(live, who);
    if (who_kind_of(who) != WHO_PEER || find_departed_peer(live, who))
        return true;
    for (const mirror_peer *peer = id_map_first(&live->peers); peer; peer = id_map_next(peer))
        if (peer_ref_matches(&wanted, peer->entry.id, peer->name))
            return false;
    return wanted.name != NULL;
}

bool check_available(const session_mirror *live, const command_def *command, pt_error *error)
{
    if (command->unavailable)
        return fail(error, "%s is not available: %s", command->name, command->unavailable);
    return check_role(live, command->name, command->role, error);
}

bool check_destructive(const session_mirror *live, const command_def *command,
                       const admin_command *wanted, const mirror_peer *peer, pt_error *error)
{
    command_usage usage = usage_of(command->usage);
    if (!check_available(live, command, error))
        return false;
    if (wanted->line.count == 1 && usage.least > 0)
        return fail(error, "usage: %s %s", command->name, command->usage);
    if (wanted->line.count == 1 || peer || !usage.takes_peer)
        return true;
    if (name_equal(command->name, "ban") && may_be_absent(live, wanted->line.items[1]))
        return true;
    return fail_peer_lookup(live, wanted->line.items[1], error);
}
