#include "agent/moderation/bans.h"

#include <string.h>

#include "agent/commands/commands.h"
#include "agent/tables/peer_row.h"
#include "base/text.h"
#include "net/address.h"
#include "os/clock.h"
#include "wire/value_text.h"

/* Bans are indexed by these, so that a join costs the same however many bans there are. */
static const char *const key_names[BAN_KEYS] = {
    [BAN_BY_ADDRESS] = "address", [BAN_BY_ACCOUNT] = "account"};

static size_t bucket_of(const char *text)
{
    unsigned hash;
    HASH_FNV(text, (unsigned)strlen(text), hash);
    return hash % BAN_BUCKETS;
}

static void ban_index_add(pt_agent *agent, stored_row *ban)
{
    for (ban_key key = 0; key < BAN_KEYS; key++) {
        const char *text = stored_row_text(ban, key_names[key]);
        if (!*text)
            continue;
        stored_row **head = &agent->ban_index[key][bucket_of(text)];
        ban->chains[key].next = *head;
        ban->chains[key].from = head;
        if (*head)
            (*head)->chains[key].from = &ban->chains[key].next;
        *head = ban;
    }
}

static bool outlasts(const stored_row *ban, const stored_row *other)
{
    if (ban->expires_ms == other->expires_ms)
        return row_id(ban) < row_id(other);
    return !ban->expires_ms || (other->expires_ms && ban->expires_ms > other->expires_ms);
}

const stored_row *bans_find(const pt_agent *agent, const char *address, const char *account)
{
    const char *const texts[BAN_KEYS] = {[BAN_BY_ADDRESS] = address, [BAN_BY_ACCOUNT] = account};
    const stored_row *longest = NULL;
    int64_t wall_ms = os_wall_ms();
    for (ban_key key = 0; key < BAN_KEYS; key++)
        for (const stored_row *ban = agent->ban_index[key][bucket_of(texts[key])]; ban;
             ban = ban->chains[key].next)
            if (*texts[key] && strcmp(stored_row_text(ban, key_names[key]), texts[key]) == 0 &&
                (!ban->expires_ms || ban->expires_ms > wall_ms) &&
                (!longest || outlasts(ban, longest)))
                longest = ban;
    return longest;
}

ban_identity ban_identity_of(const peer_row *peer)
{
    ban_identity found = {0};
    const pt_value *account = pairs_find(&peer->details, "account");
    buffer text = {0};
    if (peer->address)
        text_clean(found.address, sizeof found.address, peer->address,
                   address_host_length(peer->address));
    if (account)
        value_format(&text, account, NULL, VALUE_EXACT);
    text_copy(found.account, sizeof found.account, buffer_text(&text));
    buffer_free(&text);
    return found;
}

const stored_row *bans_add(pt_agent *agent, const json_t *stored)
{
    stored_row *ban = stored_row_add(agent, TABLE_BANS, (pt_id)member_number(stored, "id"), stored,
                                     "address,account,name,reason,admin,created_ms,expires_ms");
    if (!ban)
        return NULL;
    ban_index_add(agent, ban);
    agent->ban_changes++;
    if (ban->expires_ms)
        agent->first_ban_expiry_ms = MIN(agent->first_ban_expiry_ms, ban->expires_ms);
    return ban;
}

void bans_expire(pt_agent *agent)
{
    int64_t wall_ms = os_wall_ms();
    if (wall_ms >= agent->first_ban_expiry_ms)
        agent->first_ban_expiry_ms = stored_rows_expire(&agent->tables[TABLE_BANS], wall_ms);
}

void ban_message_for_player(const stored_row *ban, pt_error *out)
{
    char until[OS_TIME_SIZE];
    const char *reason = stored_row_text(ban, "reason");
    os_format_time(ban->expires_ms, until);
    if (ban->expires_ms)
        error_set(out, "Banned until %.10s %.5s UTC%s%s", until, until + 11, *reason ? ": " : "",
                  reason);
    else
        error_set(out, "Banned%s%s", *reason ? ": " : "", reason);
}

bool pt_agent_is_banned(pt_agent *agent, pt_id id, pt_error *reason)
{
    peer_row *peer = require_peer(agent, id);
    if (!peer)
        return false;
    ban_identity who = ban_identity_of(peer);
    const stored_row *ban = bans_find(agent, peer->address_exempt ? "" : who.address, who.account);
    pt_error text;
    peer->ban_checked = true;
    if (ban) {
        ban_message_for_player(ban, &text);
        error_set(reason, "%s", text.text);
    }
    text_replace(&peer->join.ban, ban ? text.text : NULL, PT_MAX_TEXT, NULL);
    return ban != NULL;
}

uint64_t pt_agent_banned_addresses(const pt_agent *agent, uint64_t known, pt_ban_visitor visit,
                                   void *user)
{
    if (!agent || !visit || known == agent->ban_changes + 1)
        return known;
    for (const stored_row *ban = first_row(agent, TABLE_BANS); ban; ban = id_map_next(ban))
        if (*stored_row_text(ban, "address"))
            visit(user, stored_row_text(ban, "address"), ban->expires_ms);
    return agent->ban_changes + 1;
}

bool bans_can_kick(const pt_agent *agent)
{
    const command_row *command = command_find(agent, "kick");
    return command && command->run;
}

void bans_kick(pt_agent *agent, peer_row *peer, pt_id call_id, const char *admin,
               const char *reason)
{
    const command_row *command = command_find(agent, "kick");
    if (!bans_can_kick(agent)) { /* it was removed while the ban was being saved */
        pt_agent_answer(agent, call_id, PT_FAILED,
                        "this session can no longer kick, so the peer is still connected");
        return;
    }
    pt_call made = {
        .agent = agent, .id = call_id, .name = "kick", .admin = admin, .peer = row_id(peer)};
    for (size_t i = 0; i < PT_MAX_ARGUMENTS; i++)
        made.args[i] = i == 0 ? reason : "";
    peer->join.kick_call = call_id;
    command->run(&made, command->user);
}

void bans_enforce(pt_agent *agent)
{
    /* Bounded, because the game's kick may add and remove any number of peers. */
    for (size_t left = table_count(&agent->tables[TABLE_PEERS]); left && agent->ban_check_queue;
         left--) {
        peer_row *peer = agent->ban_check_queue;
        pt_error reason;
        peer_cancel_ban_check(agent, peer);
        if (peer->ban_checked || peer->state != PT_PEER_CONNECTED ||
            !table_count(&agent->tables[TABLE_BANS]) || !bans_can_kick(agent))
            continue;
        if (pt_agent_is_banned(agent, row_id(peer), &reason))
            bans_kick(agent, peer, 0, "a ban", reason.text);
    }
}

bool peer_holds_account(const peer_row *peer, const char *account)
{
    return *account && strcmp(ban_identity_of(peer).account, account) == 0;
}

peer_row *bans_select_peers_to_kick(pt_agent *agent, const stored_row *ban, pt_id named)
{
    peer_row *first = peer_find(agent, named);
    for (peer_row *peer = first_row(agent, TABLE_PEERS); peer; peer = id_map_next(peer)) {
        bool connected = peer->state == PT_PEER_CONNECTED;
        if (peer_holds_account(peer, stored_row_text(ban, "account"))) {
            peer->ban_checked = false;
            peer_queue_ban_check(agent, peer);
            first = !first && connected ? peer : first;
        } else {
            peer->ban_checked = connected; /* a connecting peer must be checked again */
            peer->address_exempt |= connected;
        }
    }
    if (first) {
        first->ban_checked |= first->state == PT_PEER_CONNECTED;
        first->address_exempt = false;
    }
    return first;
}

const peer_row *bans_affected_host(const pt_agent *agent, const peer_row *named)
{
    ban_identity who = ban_identity_of(named);
    for (const peer_row *peer = first_row(agent, TABLE_PEERS); peer; peer = id_map_next(peer)) {
        if (!peer->host)
            continue;
        bool shares_address =
            *who.address && strcmp(ban_identity_of(peer).address, who.address) == 0;
        bool shares_name = peer->name && named->name && strcmp(peer->name, named->name) == 0;
        bool connecting = peer->state != PT_PEER_CONNECTED && !peer->address_exempt;
        if (peer_holds_account(peer, who.account) ||
            (shares_address && (shares_name || named->was_host || connecting)))
            return peer;
    }
    return NULL;
}

bool bans_load(pt_agent *agent, pt_error *error)
{
    for (size_t i = 0; i < json_array_size(agent->disk.files.bans); i++) {
        const json_t *stored = json_array_get(agent->disk.files.bans, i);
        bool repeated = table_find(&agent->tables[TABLE_BANS], (pt_id)member_number(stored, "id"));
        if (!repeated && !bans_add(agent, stored))
            return fail_memory(error);
    }
    bans_expire(agent);
    return true;
}
