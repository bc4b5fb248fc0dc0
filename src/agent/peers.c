/* The roster, and the link figures of a watched ENet host. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "agent/state.h"
#include "base/os.h"
#include "base/suggest.h"
#include "base/text.h"
#include "base/util.h"

enum { LISTED_CANDIDATES = 8 };

static peer_row *find(const pt_agent *agent, pt_id id)
{
    return table_find(&agent->tables[TABLE_PEERS], id);
}

static bool touch_if(pt_agent *agent, const peer_row *peer, bool changed)
{
    if (changed)
        table_touch(&agent->tables[TABLE_PEERS], peer);
    return true;
}

static bool store_link(pt_agent *agent, peer_row *peer, const pt_link *link)
{
    const pt_link old = peer->link;
    status_exclude(agent, peer);
    peer->link = *link;
    status_include(agent, peer);
    return touch_if(agent, peer,
                    old.rtt_ms != link->rtt_ms || old.jitter_ms != link->jitter_ms ||
                        old.loss_pct != link->loss_pct ||
                        old.in_bytes_per_s != link->in_bytes_per_s ||
                        old.out_bytes_per_s != link->out_bytes_per_s);
}

pt_id pt_agent_add_peer(pt_agent *agent, pt_id id, const char *address, const char *transport_name)
{
    table *peers = &agent->tables[TABLE_PEERS];
    id = id ? id : agent->last_peer + 1;
    if (id <= agent->last_peer || id > UINT32_MAX || table_count(peers) >= PT_MAX_PEERS)
        return 0;
    peer_row *peer = table_add(peers, id, sizeof *peer);
    if (!peer)
        return 0;
    agent->last_peer = id;
    bans_queue(agent, peer);
    peer->slot = PT_NO_SLOT;
    peer->state = PT_PEER_CONNECTED;
    peer->link = pt_link_unknown();
    peer->joined_ms = os_wall_ms();
    status_include(agent, peer);
    if (text_replace(&peer->address, address, PT_MAX_NAME, NULL) &&
        text_replace(&peer->transport, transport_name, PT_MAX_NAME, NULL))
        return id;
    pt_agent_remove_peer(agent, id);
    return 0;
}

void peer_release(void *member)
{
    peer_row *peer = member;
    free(peer->name);
    free(peer->address);
    free(peer->transport);
    free(peer->simulated);
    pairs_release(&peer->details);
}

static void detach_enet(pt_agent *agent, peer_row *peer)
{
    if (!peer || !peer->enet)
        return;
    meter_forget(agent->tap->meter, peer->enet);
    agent->by_enet_slot[peer->enet->incomingPeerID] = NULL;
    peer->enet = NULL;
    pt_link unknown = pt_link_unknown();
    store_link(agent, peer, &unknown);
}

bool pt_agent_remove_peer(pt_agent *agent, pt_id id)
{
    peer_row *peer = find(agent, id);
    if (!peer)
        return false;
    detach_enet(agent, peer);
    status_exclude(agent, peer);
    bans_dequeue(agent, peer);
    recent_keep(agent, peer);
    table_remove(&agent->tables[TABLE_PEERS], peer);
    return true;
}

bool pt_agent_watch_host(pt_agent *agent, ENetHost *host)
{
    if (agent->tap || !host)
        return false;
    free(agent->by_enet_slot);
    agent->by_enet_slot = calloc(host->peerCount, sizeof(peer_row *));
    agent->tap = agent->by_enet_slot ? tap_install(host) : NULL;
    return agent->tap && simulate_offer(agent);
}

static bool is_watched(const pt_agent *agent, const ENetPeer *enet)
{
    return enet && agent->tap && enet->host == agent->tap->host;
}

pt_id pt_agent_add_enet_peer(pt_agent *agent, ENetPeer *enet)
{
    char address[ADDRESS_SIZE];
    if (!is_watched(agent, enet))
        return 0;
    address_format(&enet->address, address);
    peer_row *peer = find(agent, pt_agent_add_peer(agent, 0, address, "udp"));
    if (!peer)
        return 0;
    detach_enet(agent, agent->by_enet_slot[enet->incomingPeerID]);
    peer->enet = enet;
    agent->by_enet_slot[enet->incomingPeerID] = peer;
    meter_follow(agent->tap->meter, enet, agent->now_ms);
    return peer->base.entry.id;
}

pt_id pt_agent_note_event(pt_agent *agent, const ENetEvent *event)
{
    if (event->type == ENET_EVENT_TYPE_CONNECT)
        return pt_agent_add_enet_peer(agent, event->peer);
    pt_id id = event->type == ENET_EVENT_TYPE_NONE ? 0 : pt_agent_id_of(agent, event->peer);
    if (event->type == ENET_EVENT_TYPE_DISCONNECT)
        pt_agent_remove_peer(agent, id);
    return id;
}

pt_id pt_agent_id_of(const pt_agent *agent, const ENetPeer *enet)
{
    const peer_row *peer =
        is_watched(agent, enet) ? agent->by_enet_slot[enet->incomingPeerID] : NULL;
    return peer ? peer->base.entry.id : 0;
}

ENetPeer *pt_agent_enet_peer(const pt_agent *agent, pt_id id)
{
    const peer_row *peer = find(agent, id);
    return peer ? peer->enet : NULL;
}

void peers_measure(pt_agent *agent)
{
    if (!agent->tap || !tap_update(agent->tap, agent->now_ms))
        return;
    for (peer_row *peer = id_map_first(&agent->tables[TABLE_PEERS].by_id); peer;
         peer = id_map_next(peer)) {
        if (peer->enet) {
            pt_link link = meter_figures(agent->tap->meter, peer->enet);
            store_link(agent, peer, &link);
        }
    }
}

bool pt_agent_set_peer_link(pt_agent *agent, pt_id id, const pt_link *link)
{
    peer_row *peer = find(agent, id);
    return peer && store_link(agent, peer, link);
}

bool pt_agent_set_peer_name(pt_agent *agent, pt_id id, const char *name)
{
    peer_row *peer = find(agent, id);
    bool changed = false;
    return peer && text_replace(&peer->name, name, PT_MAX_TEXT, &changed) &&
           touch_if(agent, peer, changed);
}

bool pt_agent_set_peer_detail(pt_agent *agent, pt_id id, const char *name, pt_value value)
{
    peer_row *peer = find(agent, id);
    bool changed = false;
    if (!peer || !name || !pairs_set(&peer->details, name, &value, &changed))
        return false;
    if (changed && strcmp(name, "account") == 0) {
        peer->vetted = false;
        bans_queue(agent, peer);
    }
    return touch_if(agent, peer, changed);
}

bool pt_agent_set_peer_account(pt_agent *agent, pt_id id, const char *account)
{
    return pt_agent_set_peer_detail(agent, id, "account", pt_text(account));
}

#define SET_MEMBER(member, value)                                                                  \
    peer_row *peer = find(agent, id);                                                              \
    if (!peer)                                                                                     \
        return false;                                                                              \
    touch_if(agent, peer, peer->member != (value));                                                \
    peer->member = (value);                                                                        \
    return true

bool pt_agent_set_peer_slot(pt_agent *agent, pt_id id, int32_t slot)
{
    SET_MEMBER(slot, slot);
}

bool pt_agent_set_peer_state(pt_agent *agent, pt_id id, pt_peer_state state)
{
    peer_row *peer = find(agent, id);
    if (!peer || peer->state == state)
        return peer != NULL;
    status_exclude(agent, peer);
    peer->state = state;
    status_include(agent, peer);
    bans_queue(agent, peer);
    return touch_if(agent, peer, true);
}

bool pt_agent_set_peer_host(pt_agent *agent, pt_id id, bool is_host)
{
    SET_MEMBER(host, is_host);
}

bool pt_agent_set_peer_sync(pt_agent *agent, pt_id id, pt_sync sync)
{
    SET_MEMBER(sync, sync);
}

void peer_write(pt_writer *out, const void *member, pt_role role)
{
    const peer_row *peer = member;
    draft row_out = message_begin(out, ADMIN_PEER);
    put_uint(row_out, PEER_ID, peer->base.entry.id);
    if (peer->slot >= 0)
        put_int(row_out, PEER_SLOT, peer->slot);
    put_text(row_out, PEER_NAME, peer->name);
    put_uint(row_out, PEER_STATE, peer->state);
    if (peer->host)
        put_bool(row_out, PEER_HOST, true);
    put_text(row_out, PEER_ADDRESS, sees_addresses(role) ? peer->address : NULL);
    put_text(row_out, PEER_TRANSPORT, peer->transport);
    put_figure(row_out, PEER_RTT, peer->link.rtt_ms);
    put_figure(row_out, PEER_JITTER, peer->link.jitter_ms);
    put_figure(row_out, PEER_LOSS, peer->link.loss_pct);
    put_figure(row_out, PEER_IN, peer->link.in_bytes_per_s);
    put_figure(row_out, PEER_OUT, peer->link.out_bytes_per_s);
    put_uint(row_out, PEER_SYNC, peer->sync);
    put_int(row_out, PEER_JOINED, peer->joined_ms);
    put_text(row_out, PEER_SIMULATED, peer->simulated);
    if (peer->details.count)
        pairs_write(put_key(row_out, PEER_DETAILS), &peer->details, name_withheld_from(role));
}

void peer_describe(buffer *out, const peer_row *peer)
{
    if (peer->name) {
        text_append_name(out, peer->name);
        buffer_printf(out, " (id:%" PRIu64 ")", peer->base.entry.id);
    } else {
        buffer_printf(out, "id:%" PRIu64, peer->base.entry.id);
    }
}

static void explain_no_peer(const pt_agent *agent, const char *text, const peer_ref *ref,
                            pt_error *error)
{
    if (ref->id && ref->id <= agent->last_peer) {
        error_set(error, "peer %" PRIu64 " has left", ref->id);
        return;
    }
    suggestion hint = {.typed = ref->name ? ref->name : ""};
    for (const peer_row *peer = id_map_first(&agent->tables[TABLE_PEERS].by_id); peer && ref->name;
         peer = id_map_next(peer))
        if (peer->name && !ref->id)
            suggest(&hint, peer->name);
    error_set(error, "no peer here is \"%s\"%s", text, hint.text);
}

const peer_row *peer_resolve(const pt_agent *agent, const char *text, pt_error *error)
{
    peer_ref ref = peer_ref_parse(text);
    const peer_row *found = ref.name ? NULL : find(agent, ref.id);
    if (found)
        return found;
    size_t count = 0;
    buffer candidates = {0};
    for (const peer_row *peer = id_map_first(&agent->tables[TABLE_PEERS].by_id); peer;
         peer = id_map_next(peer)) {
        if (!peer_ref_matches(&ref, peer->base.entry.id, peer->name))
            continue;
        found = peer;
        if (++count <= LISTED_CANDIDATES) {
            buffer_separate(&candidates, ", ");
            peer_describe(&candidates, peer);
        }
    }
    if (count == 0)
        explain_no_peer(agent, text, &ref, error);
    if (count > 1)
        error_set(error, "\"%s\" could be %zu peers; choose one by its id: %s%s", text, count,
                  buffer_text(&candidates), count > LISTED_CANDIDATES ? " and more" : "");
    buffer_free(&candidates);
    return count == 1 ? found : NULL;
}
