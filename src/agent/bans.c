/* Bans: the two commands, and keeping the banned out. The game's own kick does the removing. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "agent/state.h"
#include "base/os.h"
#include "base/parse.h"
#include "base/text.h"
#include "base/util.h"
#include "wire/value.h"

#define BAN_MEMBERS "address,account,name,reason,admin,created_ms,expires_ms"

enum { LISTED_SHARERS = 8, LONGEST_REASON = 400 };

/* What a peer can be banned by. Either may be "". */
typedef struct identity {
    char address[PT_MAX_NAME + 1];
    char account[PT_MAX_TEXT + 1];
} identity;

static identity identity_of(const peer_row *peer)
{
    identity found = {"", ""};
    const pt_value *account = pairs_find(&peer->details, "account");
    buffer text = {0};
    if (peer->address)
        text_clean(found.address, sizeof found.address, peer->address, host_length(peer->address));
    if (account)
        value_format(&text, account, NULL, VALUE_EXACT);
    text_copy(found.account, sizeof found.account, buffer_text(&text));
    buffer_free(&text);
    return found;
}

static const ledger_row *find_ban(const pt_agent *agent, const peer_row *peer)
{
    identity who = identity_of(peer);
    return ban_index_find(agent, who.address, who.account);
}

static const ledger_row *add_ban(pt_agent *agent, const json_t *stored)
{
    ledger_row *ban = ledger_add(&agent->tables[TABLE_BANS], (pt_id)member_number(stored, "id"),
                                 stored, BAN_MEMBERS);
    if (ban)
        ban_index_add(agent, ban);
    if (ban && ban->expires_ms)
        agent->first_ban_expiry_ms = MIN(agent->first_ban_expiry_ms, ban->expires_ms);
    return ban;
}

void bans_expire(pt_agent *agent)
{
    int64_t wall_ms = os_wall_ms();
    if (wall_ms >= agent->first_ban_expiry_ms)
        agent->first_ban_expiry_ms = ledger_expire(&agent->tables[TABLE_BANS], wall_ms);
}

static void word_for_player(const ledger_row *ban, pt_error *out)
{
    char until[OS_TIME_SIZE];
    const char *reason = ledger_text(ban, "reason");
    os_format_time(ban->expires_ms, until);
    if (ban->expires_ms)
        error_set(out, "Banned until %.10s %.5s UTC%s%s", until, until + 11, *reason ? ": " : "",
                  reason);
    else
        error_set(out, "Banned%s%s", *reason ? ": " : "", reason);
}

bool pt_agent_is_banned(pt_agent *agent, pt_id id, pt_error *reason)
{
    peer_row *peer = table_find(&agent->tables[TABLE_PEERS], id);
    const ledger_row *ban = peer ? find_ban(agent, peer) : NULL;
    if (peer)
        peer->vetted = true;
    if (ban)
        word_for_player(ban, reason);
    return ban != NULL;
}

static void kick(pt_agent *agent, pt_id peer, pt_id call_id, const char *admin, const char *reason)
{
    const command_row *command = command_find(agent, "kick");
    pt_call made = {.agent = agent, .id = call_id, .name = "kick", .admin = admin, .peer = peer};
    for (size_t i = 0; i < PT_MAX_ARGUMENTS; i++)
        made.args[i] = i == 0 ? reason : "";
    if (command && command->run)
        command->run(&made, command->user);
}

void bans_queue(pt_agent *agent, peer_row *peer)
{
    if (!peer->prev && !peer->vetted)
        DL_APPEND(agent->unvetted, peer);
}

void bans_dequeue(pt_agent *agent, peer_row *peer)
{
    if (peer->prev)
        DL_DELETE(agent->unvetted, peer);
    peer->prev = peer->next = NULL;
}

void bans_enforce(pt_agent *agent)
{
    /* A kick may add and remove any number of peers. */
    for (size_t left = table_count(&agent->tables[TABLE_PEERS]); left && agent->unvetted; left--) {
        peer_row *peer = agent->unvetted;
        pt_error reason;
        bans_dequeue(agent, peer);
        if (!peer->vetted && peer->state == PT_PEER_CONNECTED &&
            table_count(&agent->tables[TABLE_BANS]) &&
            pt_agent_is_banned(agent, peer->base.entry.id, &reason))
            kick(agent, peer->base.entry.id, 0, "a ban", reason.text);
    }
}

static bool holds(const peer_row *peer, const char *account)
{
    return *account && strcmp(identity_of(peer).account, account) == 0;
}

/* Those who are already in stay, even if they share the address, unless they hold the account:
 * bans_enforce() sees to those. Gives the peer whose kick answers the admin, or NULL. */
static peer_row *mark_for_removal(pt_agent *agent, const ledger_row *ban, pt_id named)
{
    peer_row *first = table_find(&agent->tables[TABLE_PEERS], named);
    for (peer_row *peer = id_map_first(&agent->tables[TABLE_PEERS].by_id); peer;
         peer = id_map_next(peer)) {
        bool connected = peer->state == PT_PEER_CONNECTED;
        if (holds(peer, ledger_text(ban, "account"))) {
            peer->vetted = false;
            bans_queue(agent, peer);
            first = !first && connected ? peer : first;
        } else {
            peer->vetted |= connected;
        }
    }
    if (first)
        first->vetted |= first->state == PT_PEER_CONNECTED;
    return first;
}

static void banned(pt_agent *agent, const chore *finished)
{
    pt_id id = (pt_id)member_number(finished->given, "id");
    const ledger_row *ban = finished->ok ? add_ban(agent, finished->given) : NULL;
    if (!ban) {
        pt_agent_answer(agent, finished->ticket, PT_FAILED, "nobody was banned: %s",
                        finished->ok ? "out of memory until a restart" : finished->error.text);
        return;
    }
    const peer_row *target = mark_for_removal(agent, ban, finished->peer);
    pt_error reason;
    word_for_player(ban, &reason);
    if (agent->closing || !target) {
        pt_agent_answer(agent, finished->ticket, PT_DONE,
                        "ban %" PRIu64 " is in force; the peer had left", id);
        return;
    }
    call_preface(agent, finished->ticket, text_format("ban %" PRIu64 " is in force; ", id));
    kick(agent, target->base.entry.id, finished->ticket, ledger_text(ban, "admin"), reason.text);
}

static void warn_of_sharers(const pt_call *call, const identity *who)
{
    const char *address = who->address;
    buffer names = {0};
    size_t count = 0;
    for (const peer_row *peer = id_map_first(&call->agent->tables[TABLE_PEERS].by_id);
         *address && peer; peer = id_map_next(peer)) {
        if (peer->base.entry.id != call->peer && strcmp(identity_of(peer).address, address) == 0 &&
            !holds(peer, who->account) && ++count <= LISTED_SHARERS) {
            buffer_separate(&names, ", ");
            peer_describe(&names, peer);
        }
    }
    buffer_printf(&names, "%s share%s that address, and will stay but cannot come back",
                  count > LISTED_SHARERS ? " and others" : "", count == 1 ? "s" : "");
    if (count)
        call_warn(call->agent, call->id, buffer_text(&names));
    buffer_free(&names);
}

static const char *or_null(const char *text)
{
    return *text ? text : NULL;
}

static void run_ban(const pt_call *call, void *user)
{
    pt_agent *agent = user;
    const peer_row *peer = peer_present_or_recent(agent, call->peer);
    const command_row *remover = command_find(agent, "kick");
    identity who = identity_of(peer);
    int64_t now_ms = os_wall_ms();
    uint64_t seconds;
    pt_error why;
    if (!parse_duration(call->args[0], &seconds, &why) ||
        (strlen(call->args[1]) > LONGEST_REASON &&
         !fail(&why, "a ban's reason is at most %d bytes", LONGEST_REASON))) {
        call_refuse_usage(call, why.text);
    } else if (!remover || !remover->run || (!*who.address && !*who.account)) {
        pt_agent_answer(agent, call->id, PT_REFUSED, "%s",
                        remover && remover->run ? "that peer has no address or account to ban"
                                                : "this game has no kick to keep anyone out with");
    } else {
        warn_of_sharers(call, &who);
        json_t *ban = json_pack(
            "{s:s?, s:s?, s:s?, s:s?, s:s, s:I, s:o}", "address", or_null(who.address), "account",
            or_null(who.account), "name", peer->name, "reason", or_null(call->args[1]), "admin",
            call->admin, "created_ms", (json_int_t)now_ms, "expires_ms",
            seconds ? json_integer(now_ms + (int64_t)seconds * 1000) : json_null());
        call_ask_clerk(
            call, (chore){.task = store_ban, .given = ban, .done = banned, .peer = call->peer});
    }
}

static void lifted(pt_agent *agent, const chore *finished)
{
    table *bans = &agent->tables[TABLE_BANS];
    pt_id id = (pt_id)member_number(finished->given, "id");
    if (!finished->ok) {
        pt_agent_answer(agent, finished->ticket, PT_FAILED, "the ban stays: %s",
                        finished->error.text);
        return;
    }
    if (table_find(bans, id))
        ledger_remove(bans, table_find(bans, id));
    pt_agent_answer(agent, finished->ticket, PT_DONE, "ban %" PRIu64 " is lifted", id);
}

/* BAN is written as a PEER is, by its number or the name that it was made for; or by address. */
static const ledger_row *resolve_ban(const pt_agent *agent, const char *text, pt_error *why)
{
    peer_ref ref = peer_ref_parse(text);
    const ledger_row *found = NULL;
    size_t count = 0;
    for (const ledger_row *ban = id_map_first(&agent->tables[TABLE_BANS].by_id); ban;
         ban = id_map_next(ban)) {
        if (peer_ref_matches(&ref, ban->base.entry.id, ledger_text(ban, "name")) ||
            (*text && strcmp(text, ledger_text(ban, "address")) == 0)) {
            found = ban;
            count++;
        }
    }
    error_set(why, "%s; \"peertop bans\" lists their ids",
              count ? "that could be several bans, so write id:NUMBER" : "there is no such ban");
    return count == 1 ? found : NULL;
}

static void run_unban(const pt_call *call, void *user)
{
    pt_agent *agent = user;
    pt_error why;
    const ledger_row *ban = resolve_ban(agent, call->args[0], &why);
    if (!ban) {
        pt_agent_answer(agent, call->id, PT_REFUSED, "%s", why.text);
        return;
    }
    pt_id id = ban->base.entry.id;
    call_set_target(agent, call->id,
                    text_format("ban %" PRIu64 " of \"%s\" at \"%s\", account \"%s\"", id,
                                ledger_text(ban, "name"), ledger_text(ban, "address"),
                                ledger_text(ban, "account")));
    call_ask_clerk(call, (chore){.task = store_unban,
                                 .given = json_pack("{s:I}", "id", (json_int_t)id),
                                 .done = lifted});
}

bool bans_open(pt_agent *agent, pt_error *error)
{
    const pt_command commands[] = {
        {"ban", "PEER DURATION [REASON...]", "Remove a peer, and keep its address and account out",
         run_ban, agent, PT_ROLE_MODERATOR, true, NULL},
        {"unban", "BAN", "Lift a ban", run_unban, agent, PT_ROLE_MODERATOR, false, NULL}};
    for (size_t i = 0; i < json_array_size(agent->files.bans); i++)
        add_ban(agent, json_array_get(agent->files.bans, i));
    bans_expire(agent);
    return pt_agent_add_command(agent, &commands[0], error) &&
           pt_agent_add_command(agent, &commands[1], error);
}
