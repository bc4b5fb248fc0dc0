#include "relay/desync_report.h"

#include "os/clock.h"
#include "wire/value_json.h"

static json_t *session_to_json(const relay_config *config, const pt_session *session)
{
    return json_pack("{s:s, s:s, s:s, s:s, s:s, s:s?, s:s?, s:o}", "name", config->session, "build",
                     config->build, "content", config->content, "mod", config->mod, "mods",
                     config->mods.needed, "map", config->mods.map, "gamemode",
                     config->mods.gamemode, "room", id_json(pt_session_room(session)));
}

static json_t *trigger_to_json(const pt_desync *desync)
{
    return json_pack("{s:o, s:s?, s:o, s:s?, s:I, s:s?}", "peer", id_json(desync->peer), "name",
                     desync->name, "record", id_json(desync->record), "type", desync->type,
                     "version", (json_int_t)desync->version, "text", desync->summary);
}

/* A NaN is often the bug itself, so it is kept, as text. */
static json_t *differences_to_json(const pt_desync *desync)
{
    json_t *list = json_array();
    for (size_t i = 0; i < desync->count; i++) {
        const pt_difference *found = &desync->differences[i];
        const char *choices = found->field->choices;
        json_array_append_new(
            list, json_pack("{s:o, s:s, s:I, s:s, s:o, s:o}", "record", id_json(found->record),
                            "type", found->type, "version", (json_int_t)found->version, "field",
                            found->field->name, "here",
                            value_json(&found->here, choices, NON_FINITE_AS_TEXT), "there",
                            value_json(&found->there, choices, NON_FINITE_AS_TEXT)));
    }
    return list;
}

static json_t *peer_to_json(const pt_peer_info *peer)
{
    static const char *const syncs[] = {
        [PT_SYNC_OK] = "ok", [PT_SYNC_DIVERGED] = "diverged", [PT_SYNC_RESYNCING] = "resyncing"};
    return json_pack("{s:o, s:o, s:s?, s:s?, s:I, s:o, s:o, s:o}", "id", id_json(peer->id), "slot",
                     peer->slot == PT_NO_SLOT ? json_null() : json_integer(peer->slot), "name",
                     peer->name, "sync", syncs[peer->sync], "stayed_ms",
                     (json_int_t)peer->stayed_ms, "rtt_ms", figure_json(peer->link.rtt_ms),
                     "jitter_ms", figure_json(peer->link.jitter_ms), "loss_pct",
                     figure_json(peer->link.loss_pct));
}

static json_t *roster_to_json(const pt_session *session)
{
    json_t *list = json_array();
    pt_peer_info peer;
    for (pt_id id = pt_session_next_peer(session, 0); id; id = pt_session_next_peer(session, id))
        if (pt_session_peer(session, id, &peer))
            json_array_append_new(list, peer_to_json(&peer));
    return list;
}

static json_t *events_to_json(const pt_session *session)
{
    json_t *list = json_array();
    pt_session_event events[PT_RECENT_EVENTS];
    size_t count = pt_session_recent_events(session, events, COUNT(events));
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list,
                              json_pack("{s:o, s:s, s:o, s:s}", "time",
                                        time_json(events[i].wall_ms), "kind", events[i].kind,
                                        "peer", id_json(events[i].peer), "text", events[i].text));
    return list;
}

json_t *desync_report_build(const relay_config *config, const pt_session *session,
                            const pt_desync *desync)
{
    return json_pack("{s:o, s:o, s:o, s:b, s:s?, s:o, s:o, s:o}", "time", time_json(os_wall_ms()),
                     "session", session_to_json(config, session), "trigger",
                     trigger_to_json(desync), "partial", desync->partial != 0, "why_partial",
                     desync->partial ? desync->why_partial : NULL, "differences",
                     differences_to_json(desync), "roster", roster_to_json(session), "events",
                     events_to_json(session));
}
