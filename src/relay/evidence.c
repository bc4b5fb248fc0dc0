#include "relay/evidence.h"

#include <math.h>

#include "base/os.h"
#include "wire/value.h"

static json_t *of_id(pt_id id)
{
    return id ? json_integer((json_int_t)id) : json_null();
}

static json_t *of_figure(double figure)
{
    return figure >= 0 && isfinite(figure) ? json_real(figure) : json_null();
}

static json_t *of_time(int64_t wall_ms)
{
    char text[OS_TIME_SIZE];
    os_format_time(wall_ms, text);
    return json_string(text);
}

static json_t *as_text(const pt_value *value, const char *choices)
{
    buffer text = {0};
    value_format(&text, value, choices, VALUE_EXACT);
    json_t *string = json_string(buffer_text(&text));
    buffer_free(&text);
    return string;
}

/* A NaN is often the very bug, so it is kept, as text. */
static json_t *of_real(double real)
{
    pt_value value = pt_float(real);
    return isfinite(real) ? json_real(real) : as_text(&value, NULL);
}

static json_t *of_vector(const pt_value *value)
{
    json_t *axes = json_array();
    for (size_t i = 0; i < kind_axes(value->kind); i++)
        json_array_append_new(axes, of_real(value->as.vector[i]));
    return axes;
}

static json_t *of_value(const pt_value *value, const char *choices)
{
    if (value->kind == PT_NONE)
        return json_null();
    if (value->kind == PT_BOOL)
        return json_boolean(value->as.flag);
    if (value->kind == PT_INT || (value->kind == PT_UINT && value->as.natural <= INT64_MAX))
        return json_integer(value->as.integer);
    if (value->kind == PT_FLOAT)
        return of_real(value->as.real);
    return kind_axes(value->kind) ? of_vector(value) : as_text(value, choices);
}

static json_t *of_session(const relay_config *config, const pt_session *session)
{
    return json_pack("{s:s, s:s, s:s, s:s, s:s, s:s?, s:s?, s:o}", "name", config->session, "build",
                     config->build, "content", config->content, "mod", config->mod, "mods",
                     config->mods.needed, "map", config->mods.map, "gamemode",
                     config->mods.gamemode, "room", of_id(pt_session_room(session)));
}

static json_t *of_trigger(const pt_desync *desync)
{
    return json_pack("{s:o, s:s?, s:o, s:s?, s:I, s:s?}", "peer", of_id(desync->peer), "name",
                     desync->name, "record", of_id(desync->record), "type", desync->type, "version",
                     (json_int_t)desync->version, "text", desync->summary);
}

static json_t *of_differences(const pt_desync *desync)
{
    json_t *list = json_array();
    for (size_t i = 0; i < desync->count; i++) {
        const pt_difference *found = &desync->differences[i];
        const char *choices = found->field->choices;
        json_array_append_new(
            list, json_pack("{s:o, s:s, s:I, s:s, s:o, s:o}", "record", of_id(found->record),
                            "type", found->type, "version", (json_int_t)found->version, "field",
                            found->field->name, "here", of_value(&found->here, choices), "there",
                            of_value(&found->there, choices)));
    }
    return list;
}

static json_t *of_peer(const pt_peer_info *peer)
{
    static const char *const syncs[] = {
        [PT_SYNC_OK] = "ok", [PT_SYNC_DIVERGED] = "diverged", [PT_SYNC_RESYNCING] = "resyncing"};
    return json_pack("{s:o, s:o, s:s?, s:s?, s:I, s:o, s:o, s:o}", "id", of_id(peer->id), "slot",
                     peer->slot == PT_NO_SLOT ? json_null() : json_integer(peer->slot), "name",
                     peer->name, "sync", syncs[peer->sync], "stayed_ms",
                     (json_int_t)peer->stayed_ms, "rtt_ms", of_figure(peer->link.rtt_ms),
                     "jitter_ms", of_figure(peer->link.jitter_ms), "loss_pct",
                     of_figure(peer->link.loss_pct));
}

static json_t *of_roster(const pt_session *session)
{
    json_t *list = json_array();
    pt_peer_info peer;
    for (pt_id id = pt_session_next_peer(session, 0); id; id = pt_session_next_peer(session, id))
        if (pt_session_peer(session, id, &peer))
            json_array_append_new(list, of_peer(&peer));
    return list;
}

static json_t *of_events(const pt_session *session)
{
    json_t *list = json_array();
    pt_session_event events[PT_RECENT_EVENTS];
    size_t count = pt_session_recent_events(session, events, COUNT(events));
    for (size_t i = 0; i < count; i++)
        json_array_append_new(
            list, json_pack("{s:o, s:s, s:o, s:s}", "time", of_time(events[i].wall_ms), "kind",
                            events[i].kind, "peer", of_id(events[i].peer), "text", events[i].text));
    return list;
}

json_t *evidence_gather(const relay_config *config, const pt_session *session,
                        const pt_desync *desync)
{
    return json_pack(
        "{s:o, s:o, s:o, s:b, s:s?, s:o, s:o, s:o}", "time", of_time(os_wall_ms()), "session",
        of_session(config, session), "trigger", of_trigger(desync), "partial", desync->partial != 0,
        "why_partial", desync->partial ? desync->why_partial : NULL, "differences",
        of_differences(desync), "roster", of_roster(session), "events", of_events(session));
}
