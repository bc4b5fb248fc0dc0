#include "agent/moderation/ban_commands.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "agent/commands/calls.h"
#include "agent/moderation/bans.h"
#include "agent/store/store_bans.h"
#include "agent/tables/peer_names.h"
#include "agent/tables/peer_row.h"
#include "agent/tables/stored_rows.h"
#include "base/parse.h"
#include "os/clock.h"

enum { LISTED_PEERS = 8, LONGEST_REASON = 400 };

static void append_expiry(buffer *out, int64_t expires_ms)
{
    char until[OS_TIME_SIZE];
    os_format_time(expires_ms, until);
    if (expires_ms)
        buffer_printf(out, "until %.10s %.5s UTC", until, until + 11);
    else
        buffer_puts(out, "forever");
}

/* The longest-lasting ban of this ban's address or account, which may be this ban itself. */
static const stored_row *longest_overlapping(const pt_agent *agent, const stored_row *ban)
{
    return bans_find(agent, stored_row_text(ban, "address"), stored_row_text(ban, "account"));
}

static void append_other_ban(buffer *out, const stored_row *ban, const stored_row *other)
{
    const char *address = stored_row_text(ban, "address");
    bool by_address = *address && strcmp(address, stored_row_text(other, "address")) == 0;
    buffer_printf(out, ", but ban %" PRIu64 " still keeps that %s out ", row_id(other),
                  by_address ? "address" : "account");
    append_expiry(out, other->expires_ms);
}

/* Puts a stored ban in force, replacing any with its id, and describes that in `summary`. */
static const stored_row *put_in_force(pt_agent *agent, const json_t *stored, buffer *summary)
{
    table *bans = &agent->tables[TABLE_BANS];
    pt_id id = (pt_id)member_number(stored, "id");
    stored_row *earlier = table_find(bans, id);
    buffer_printf(summary, "ban %" PRIu64 " is %s", id,
                  earlier ? "changed: it lasted " : "in force");
    if (earlier) {
        append_expiry(summary, earlier->expires_ms);
        buffer_puts(summary, ", and now lasts ");
        append_expiry(summary, member_number(stored, "expires_ms"));
        stored_row_remove(bans, earlier);
    }
    const stored_row *ban = bans_add(agent, stored);
    const stored_row *longest = ban ? longest_overlapping(agent, ban) : NULL;
    if (longest && longest->expires_ms != ban->expires_ms)
        append_other_ban(summary, ban, longest);
    return ban;
}

static void remove_banned(pt_agent *agent, const disk_job *finished, const stored_row *ban,
                          const char *summary)
{
    peer_row *target = bans_select_peers_to_kick(agent, ban, finished->peer);
    pt_error reason;
    ban_message_for_player(ban, &reason);
    if (agent->closing || !target) {
        pt_agent_answer(agent, finished->ticket, PT_DONE, "%s; the peer had left", summary);
        return;
    }
    call *open = call_find_open(agent, finished->ticket);
    if (open)
        open->preface = text_format("%s; ", summary);
    bans_kick(agent, target, finished->ticket, stored_row_text(ban, "admin"), reason.text);
}

static void on_ban_saved(pt_agent *agent, const disk_job *finished)
{
    buffer summary = {0};
    const stored_row *ban = finished->ok ? put_in_force(agent, finished->args, &summary) : NULL;
    if (ban)
        remove_banned(agent, finished, ban, buffer_text(&summary));
    else
        pt_agent_answer(agent, finished->ticket, PT_FAILED, "nobody was banned: %s",
                        finished->ok ? "out of memory until a restart" : finished->error.text);
    buffer_free(&summary);
}

static void warn_of_shared_address(const pt_call *call, const ban_identity *who)
{
    const char *address = who->address;
    buffer names = {0};
    size_t count = 0;
    for (const peer_row *peer = first_row(call->agent, TABLE_PEERS); *address && peer;
         peer = id_map_next(peer)) {
        if (row_id(peer) != call->peer && peer->state == PT_PEER_CONNECTED &&
            strcmp(ban_identity_of(peer).address, address) == 0 &&
            !peer_holds_account(peer, who->account) && ++count <= LISTED_PEERS) {
            buffer_separate(&names, ", ");
            peer_describe(&names, peer);
        }
    }
    buffer_printf(&names, "%s share%s that address, and will stay but cannot come back",
                  count > LISTED_PEERS ? " and others" : "", count == 1 ? "s" : "");
    if (count)
        call_warn(call->agent, call->id, buffer_text(&names));
    buffer_free(&names);
}

static const char *or_null(const char *text)
{
    return *text ? text : NULL;
}

/* In a duration typed with a space, such as "1d 12h", the second half would become the reason. */
static bool check_reason(const char *duration, uint64_t seconds, const char *reason,
                         pt_error *error)
{
    if (strlen(reason) > LONGEST_REASON)
        return fail(error, "a ban's reason is at most %d bytes", LONGEST_REASON);
    char rest[32];
    uint64_t more;
    snprintf(rest, sizeof rest, "%.*s", (int)strcspn(reason, " "), reason);
    if (!parse_duration(rest, &more, NULL) || !more || more >= seconds)
        return true;
    return fail(error,
                "\"%s %s\" reads as one duration; write it with no space, as in 1d12h, or begin "
                "the reason with another word",
                duration, rest);
}

static void run_ban(const pt_call *call, void *user)
{
    pt_agent *agent = user;
    const peer_row *peer = peer_present_or_departed(agent, call->peer);
    ban_identity who = ban_identity_of(peer);
    int64_t now_ms = os_wall_ms();
    uint64_t seconds;
    pt_error why;
    if (!parse_duration(call->args[0], &seconds, &why) ||
        !check_reason(call->args[0], seconds, call->args[1], &why)) {
        call_refuse_usage(call, why.text);
    } else if (!bans_can_kick(agent) || (!*who.address && !*who.account)) {
        pt_agent_answer(agent, call->id, PT_REFUSED, "%s",
                        bans_can_kick(agent)
                            ? "that peer has no address or account to ban"
                            : "this game has no kick command to enforce a ban with");
    } else {
        warn_of_shared_address(call, &who);
        json_t *ban = json_pack(
            "{s:s?, s:s?, s:s?, s:s?, s:s, s:I, s:o}", "address", or_null(who.address), "account",
            or_null(who.account), "name", peer->name, "reason", or_null(call->args[1]), "admin",
            call->admin, "created_ms", (json_int_t)now_ms, "expires_ms",
            seconds ? json_integer(now_ms + (int64_t)seconds * 1000) : json_null());
        call_submit_job(
            call,
            (disk_job){.task = store_ban, .args = ban, .done = on_ban_saved, .peer = call->peer});
    }
}

static void on_unban_saved(pt_agent *agent, const disk_job *finished)
{
    table *bans = &agent->tables[TABLE_BANS];
    pt_id id = (pt_id)member_number(finished->args, "id");
    if (!finished->ok) {
        pt_agent_answer(agent, finished->ticket, PT_FAILED, "the ban stays: %s",
                        finished->error.text);
        return;
    }
    buffer summary = {0};
    stored_row *ban = table_find(bans, id);
    buffer_printf(&summary, "ban %" PRIu64 " is lifted", id);
    if (ban) {
        stored_row_unlink(ban);
        agent->ban_changes++;
        const stored_row *other = longest_overlapping(agent, ban);
        if (other)
            append_other_ban(&summary, ban, other);
        stored_row_remove(bans, ban);
    }
    pt_agent_answer(agent, finished->ticket, PT_DONE, "%s", buffer_text(&summary));
    buffer_free(&summary);
}

/* BAN is written like PEER, as the ban's id or the banned name. It may also be an address. */
static const stored_row *resolve_ban(const pt_agent *agent, const char *text, pt_error *why)
{
    const id_map *bans = &agent->tables[TABLE_BANS].by_id;
    peer_ref ref = peer_ref_parse(text);
    const stored_row *found = NULL;
    size_t count = 0;
    for (const stored_row *ban = id_map_first(bans); ban; ban = id_map_next(ban))
        peer_ref_prefer_exact(&ref, row_id(ban), stored_row_text(ban, "name"));
    for (const stored_row *ban = id_map_first(bans); ban; ban = id_map_next(ban)) {
        if (peer_ref_matches(&ref, row_id(ban), stored_row_text(ban, "name")) ||
            (*text && strcmp(text, stored_row_text(ban, "address")) == 0)) {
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
    const stored_row *ban = resolve_ban(agent, call->args[0], &why);
    if (!ban) {
        pt_agent_answer(agent, call->id, PT_REFUSED, "%s", why.text);
        return;
    }
    pt_id id = row_id(ban);
    call_find_open(agent, call->id)->target = text_format(
        "ban %" PRIu64 " of \"%s\" at \"%s\", account \"%s\"", id, stored_row_text(ban, "name"),
        stored_row_text(ban, "address"), stored_row_text(ban, "account"));
    call_submit_job(call, (disk_job){.task = store_unban,
                                     .args = json_pack("{s:I}", "id", (json_int_t)id),
                                     .done = on_unban_saved});
}

bool ban_commands_add(pt_agent *agent, pt_error *error)
{
    const pt_command ban = {.name = "ban",
                            .usage = "PEER DURATION [REASON...]",
                            .help = "Remove a peer, and keep its address and account out",
                            .run = run_ban,
                            .user = agent,
                            .destructive = true};
    const pt_command unban = {
        .name = "unban", .usage = "BAN", .help = "Lift a ban", .run = run_unban, .user = agent};
    if (!pt_agent_add_command(agent, &ban, error))
        return false;
    return pt_agent_add_command(agent, &unban, error);
}
