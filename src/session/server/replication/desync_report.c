#include "session/server/replication/desync_report.h"

#include <inttypes.h>
#include <math.h>

#include "base/util.h"
#include "storage/json_file.h"
#include "wire/value_json.h"

/* Takes `item`. If memory has run out, the list becomes NULL, and so does the whole report. */
static void append(json_t **list, json_t *item)
{
    if (json_array_append_new(*list, item) == 0)
        return;
    json_decref(*list);
    *list = NULL;
}

static json_t *session_to_json(const pt_session *session)
{
    const label_set *labels = &session->labels;
    buffer mods = {0};
    for (size_t i = 0; i < session->mods.count; i++)
        buffer_printf(&mods, "%s%s", i ? ", " : "", session->mods.ids[i]);
    json_t *object = json_pack(
        "{s:s, s:s, s:s, s:s, s:s?, s:s?, s:o}", "build", labels->text[0], "content",
        labels->text[1], "mod", labels->text[2], "mods", mods.failed ? NULL : buffer_text(&mods),
        "map", *session->map ? session->map : NULL, "gamemode",
        *session->gamemode ? session->gamemode : NULL, "room", id_json(session->room));
    buffer_free(&mods);
    return object;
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
        append(&list, json_pack("{s:o, s:s, s:I, s:s, s:o, s:o}", "record", id_json(found->record),
                                "type", found->type, "version", (json_int_t)found->version, "field",
                                found->field->name, "here",
                                value_json(&found->here, choices, NON_FINITE_AS_TEXT), "there",
                                value_json(&found->there, choices, NON_FINITE_AS_TEXT)));
    }
    return list;
}

/* In thousandths with an exponent, which no locale changes. */
static void append_figure(buffer *out, const char *key, double figure)
{
    if (figure >= 0 && figure < 1e12)
        buffer_printf(out, ",\"%s\":%" PRIu64 "e-3", key, (uint64_t)llround(figure * 1000));
    else
        buffer_printf(out, ",\"%s\":null", key);
}

static void append_peer(buffer *out, const pt_peer_info *peer)
{
    static const char *const syncs[] = {[PT_SYNC_UNKNOWN] = "null",
                                        [PT_SYNC_OK] = "\"ok\"",
                                        [PT_SYNC_DIVERGED] = "\"diverged\"",
                                        [PT_SYNC_RESYNCING] = "\"resyncing\""};
    json_t *name = peer->name ? json_string(peer->name) : json_null();
    buffer_printf(out, "{\"id\":%" PRIu64 ",\"slot\":", peer->id);
    if (peer->slot == PT_NO_SLOT)
        buffer_puts(out, "null");
    else
        buffer_printf(out, "%" PRId32, peer->slot);
    buffer_puts(out, ",\"name\":");
    json_append(out, name, JSON_ENCODE_ANY);
    json_decref(name);
    buffer_printf(out, ",\"sync\":%s,\"stayed_ms\":%" PRIu64, syncs[peer->sync],
                  (uint64_t)peer->stayed_ms);
    append_figure(out, "rtt_ms", peer->link.rtt_ms);
    append_figure(out, "jitter_ms", peer->link.jitter_ms);
    append_figure(out, "loss_pct", peer->link.loss_pct);
    buffer_puts(out, "}");
}

/* Written as text, because a tree of thousands of peers would hold up the game for ticks. */
static void append_roster(buffer *out, const pt_session *session)
{
    const char *separator = "";
    pt_peer_info peer;
    buffer_puts(out, ",\"roster\":[");
    for (pt_id id = pt_session_next_peer(session, 0); id; id = pt_session_next_peer(session, id)) {
        if (!pt_session_peer(session, id, &peer))
            continue;
        buffer_puts(out, separator);
        append_peer(out, &peer);
        separator = ",";
    }
    buffer_puts(out, "]");
}

static json_t *events_to_json(const pt_session *session)
{
    json_t *list = json_array();
    pt_session_event events[PT_RECENT_EVENTS];
    size_t count = pt_session_recent_events(session, events, COUNT(events));
    for (size_t i = 0; i < count; i++)
        append(&list,
               json_pack("{s:o, s:s, s:o, s:s}", "time", time_json(events[i].wall_ms), "kind",
                         events[i].kind, "peer", id_json(events[i].peer), "text", events[i].text));
    return list;
}

static json_t *one_sided_to_json(const one_sided_record *records, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        append(&list, json_pack("{s:o, s:s, s:s}", "record", id_json(records[i].record), "type",
                                records[i].type, "only", records[i].on_server ? "here" : "there"));
    return list;
}

char *desync_report_text(const pt_session *session, const pt_desync *desync,
                         const one_sided_record *one_sided, size_t count)
{
    buffer text = {0};
    json_t *report = json_pack(
        "{s:n, s:o, s:o, s:b, s:s?, s:o, s:o, s:o}", "time", "session", session_to_json(session),
        "trigger", trigger_to_json(desync), "partial", desync->partial != 0, "why_partial",
        desync->partial ? desync->why_partial : NULL, "differences", differences_to_json(desync),
        "one_sided", one_sided_to_json(one_sided, count), "events", events_to_json(session));
    buffer_puts(&text, "{");
    json_append(&text, report, JSON_COMPACT | JSON_EMBED);
    append_roster(&text, session);
    buffer_puts(&text, "}");
    json_decref(report);
    return buffer_take(&text);
}
