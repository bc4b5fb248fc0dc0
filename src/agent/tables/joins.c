/* The events `join`, `leave` and `refused`, for a game that does not raise its own. Each waits for
 * the next update, so that the game has had its turn. */
#include <inttypes.h>
#include <stdio.h>
#include <utlist.h>

#include "agent/core/state.h"
#include "base/parse.h"
#include "base/text.h"

enum { NAME_WAIT_MS = 1000 };

/* The details that make an event a row of the Joins view. With no cause, the visit goes on. */
static void add_details(const pt_agent *agent, const peer_row *peer, const char *cause, pairs *out)
{
    uint64_t until_ms = peer->visit.left ? peer->visit.left_uptime_ms : status_uptime_ms(agent);
    bool connected = peer->state == PT_PEER_CONNECTED;
    const pt_pair details[] = {
        {"name", pt_text(peer->name)},
        {"address", pt_text(peer->address)},
        {"stage", pt_text(connected ? "connected" : "connecting")},
        {"stayed_ms", cause ? pt_uint(until_ms - peer->joined_uptime_ms) : pt_none()},
        {"cause", pt_text(cause)},
        {"advice", pt_text(cause && peer->visit.ban ? "\"peertop unban\" lifts a ban." : NULL)}};
    for (size_t i = 0; i < COUNT(details); i++)
        if (!pairs_find(out, details[i].name))
            pairs_set(out, details[i].name, &details[i].value, NULL);
}

static void announce(pt_agent *agent, const peer_row *peer, const char *kind, const char *cause,
                     const char *what)
{
    buffer text = {0};
    if (peer->name)
        text_append_name(&text, peer->name);
    else
        buffer_printf(&text, "peer %" PRIu64, peer->base.entry.id);
    buffer_printf(&text, " %s", what);
    add_details(agent, peer, cause,
                &event_add(agent, kind, peer->base.entry.id, buffer_text(&text))->details);
    buffer_free(&text);
}

static bool join_is_due(const pt_agent *agent, const peer_row *peer)
{
    return !agent->joins.game_raises_joins && !peer->visit.join_raised && !peer->visit.end_raised &&
           !peer->visit.ban && peer->state == PT_PEER_CONNECTED;
}

static void announce_join(pt_agent *agent, peer_row *peer)
{
    peer->visit.join_raised = true;
    peer->visit.name_owed = !peer->name;
    announce(agent, peer, "join", NULL, "joined");
}

static void announce_name(pt_agent *agent, peer_row *peer)
{
    char what[48];
    snprintf(what, sizeof what, "is the name of peer %" PRIu64, peer->base.entry.id);
    peer->visit.name_owed = false;
    announce(agent, peer, "name", NULL, what);
}

static bool was_turned_away(const peer_row *peer)
{
    return peer->visit.ban && !peer->visit.join_raised;
}

static const char *cause_of_leaving(const peer_row *peer)
{
    if (was_turned_away(peer))
        return "AdmissionRejected";
    if (peer->visit.ban || peer->visit.kicked_by)
        return "Kicked";
    return peer->visit.timed_out ? "Timeout" : "Left";
}

static void announce_end(pt_agent *agent, peer_row *leaver)
{
    const visit_state *visit = &leaver->visit;
    bool refused = was_turned_away(leaver);
    if (join_is_due(agent, leaver))
        announce_join(agent, leaver);
    if (visit->end_raised || (agent->joins.game_raises_leaves && !refused))
        return;
    buffer what = {0};
    if (visit->ban)
        buffer_printf(&what, "was %s: %s", refused ? "refused" : "removed", visit->ban);
    else if (visit->kicked_by)
        buffer_printf(&what, "was kicked by %s", visit->kicked_by);
    else
        buffer_puts(&what, visit->timed_out ? "timed out" : "left");
    announce(agent, leaver, refused ? "refused" : "leave", cause_of_leaving(leaver),
             buffer_text(&what));
    leaver->visit.end_raised = true;
    buffer_free(&what);
}

static void announce_oldest_leaver(pt_agent *agent)
{
    announce_end(agent, &agent->recent[agent->joins.leavers_announced++ % RECENT_PEERS]);
}

void joins_queue(pt_agent *agent, peer_row *peer)
{
    if (!peer->visit.prev)
        DL_APPEND2(agent->joins.waiting, peer, visit.prev, visit.next);
}

static void dequeue(pt_agent *agent, peer_row *peer)
{
    if (peer->visit.prev)
        DL_DELETE2(agent->joins.waiting, peer, visit.prev, visit.next);
    peer->visit.prev = peer->visit.next = NULL;
}

void joins_announce_arrivals(pt_agent *agent)
{
    for (peer_row *peer = agent->joins.waiting, *next; peer; peer = next) {
        next = peer->visit.next;
        if (!peer->visit.name_deadline_ms)
            peer->visit.name_deadline_ms = agent->now_ms + NAME_WAIT_MS;
        bool due = join_is_due(agent, peer);
        if (due && !peer->name && agent->now_ms < peer->visit.name_deadline_ms)
            continue;
        dequeue(agent, peer);
        if (due)
            announce_join(agent, peer);
        else if (peer->visit.name_owed && peer->name)
            announce_name(agent, peer);
    }
}

void joins_announce_leavers(pt_agent *agent)
{
    while (agent->joins.leavers_announced < agent->recent_count)
        announce_oldest_leaver(agent);
}

/* The admin whose kick or ban is the reason that the peer goes now, or NULL. */
static const char *kicker_of(const pt_agent *agent, const peer_row *peer)
{
    for (size_t i = 0; peer->visit.kick_call && i < REMEMBERED_CALLS; i++) {
        const call *made = &agent->calls[i];
        bool carried_out =
            !made->ended || made->result == OUTCOME_DONE || made->result == OUTCOME_SENT;
        if (made->id == peer->visit.kick_call && carried_out && agent->now_ms < made->deadline_ms)
            return made->admin;
    }
    return NULL;
}

void joins_note_leaving(pt_agent *agent, peer_row *leaver)
{
    dequeue(agent, leaver);
    leaver->visit.left = true;
    leaver->visit.left_uptime_ms = status_uptime_ms(agent);
    text_replace(&leaver->visit.kicked_by, kicker_of(agent, leaver), PT_MAX_NAME, NULL);
    if (agent->recent_count - agent->joins.leavers_announced == RECENT_PEERS)
        announce_oldest_leaver(agent);
}

static void note_game_join(pt_agent *agent, feed_entry *event, peer_row *peer)
{
    agent->joins.game_raises_joins = true;
    if (!peer)
        return;
    peer->visit.join_raised = true;
    peer->visit.name_owed = false;
    if (!agent->joins.game_gives_details && !peer->visit.left)
        add_details(agent, peer, NULL, &event->details);
}

static void note_game_end(pt_agent *agent, feed_entry *event, peer_row *peer, bool is_refusal)
{
    /* One that names no peer, or comes after ours, cannot be matched to its peer in time. */
    bool unmatched = !peer || peer->visit.end_raised;
    agent->joins.game_raises_leaves |= unmatched && !is_refusal;
    if (unmatched)
        return;
    bool detailed = pairs_find(&event->details, "stage") != NULL;
    /* A plain "left" does not say that a ban turned the peer away, so that is still to be said. */
    peer->visit.end_raised = detailed || is_refusal || !was_turned_away(peer);
    if (!agent->joins.game_gives_details && peer->visit.end_raised)
        add_details(agent, peer, is_refusal ? "AdmissionRejected" : cause_of_leaving(peer),
                    &event->details);
}

void joins_note_game_event(pt_agent *agent, feed_entry *event)
{
    const char *kind = event->kind ? event->kind : "";
    bool detailed = pairs_find(&event->details, "stage") != NULL;
    bool is_refusal = name_equal(kind, "refused");
    bool is_end = is_refusal || list_find("leave,left,disconnect,disconnected", kind) >= 0 ||
                  (detailed && pairs_find(&event->details, "cause"));
    bool is_join = detailed || list_find("join,joined,connect,connected", kind) >= 0;
    agent->joins.game_gives_details |= detailed;
    if (is_end)
        note_game_end(agent, event, peer_present_or_recent(agent, event->peer), is_refusal);
    else if (is_join)
        note_game_join(agent, event, peer_present_or_recent(agent, event->peer));
}
