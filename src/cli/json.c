#include "cli/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/must.h"
#include "base/os.h"
#include "base/parse.h"
#include "console/format.h"
#include "wire/value.h"

/* jansson's integers are signed, so the upper half stays exact as text. */
static json_t *of_natural(uint64_t natural)
{
    return natural <= INT64_MAX ? json_integer((json_int_t)natural)
                                : json_sprintf("%" PRIu64, natural);
}

static json_t *of_id(pt_id id)
{
    return id ? of_natural(id) : json_null();
}

/* By way of its shortest text, so that the float 0.1 is not 0.100000001490116. */
static json_t *of_real(double real)
{
    if (!isfinite(real))
        return json_null();
    buffer text = {0};
    pt_value value = pt_float(real);
    value_format(&text, &value, NULL, VALUE_EXACT);
    json_t *number = json_real(strtod(buffer_text(&text), NULL));
    buffer_free(&text);
    return number;
}

static json_t *of_figure(double figure)
{
    return figure < 0 ? json_null() : of_real(figure);
}

static json_t *of_time(int64_t wall_ms)
{
    char text[OS_TIME_SIZE];
    os_format_time(wall_ms, text);
    return wall_ms ? json_string(text) : json_null();
}

static json_t *of_value(const pt_value *value, const char *choices)
{
    char choice[PT_MAX_NAME + 1];
    switch (value->kind) {
    case PT_NONE:
        return json_null();
    case PT_BOOL:
        return json_boolean(value->as.flag);
    case PT_UINT:
        return of_natural(value->as.natural);
    case PT_INT:
    case PT_ENUM:
        return list_item(choices, value->as.integer, choice, sizeof choice)
                   ? json_string(choice)
                   : json_integer(value->as.integer);
    case PT_FLOAT:
        return of_real(value->as.real);
    case PT_TEXT:
        return json_string(value->as.text);
    default: {
        json_t *axes = json_array();
        for (size_t i = 0; i < kind_axes(value->kind); i++)
            json_array_append_new(axes, of_real(value->as.vector[i]));
        return axes;
    }
    }
}

static void set_named(json_t *object, const char *name, const pt_value *value, const char *choices,
                      bool hide_addresses)
{
    bool hidden = hide_addresses && name_equal(name, "address");
    json_object_set_new(object, name, hidden ? json_null() : of_value(value, choices));
}

static json_t *of_pairs(const pairs *list, bool hide_addresses)
{
    json_t *object = json_object();
    for (size_t i = 0; i < list->count; i++)
        set_named(object, list->items[i].name, &list->items[i].value, NULL, hide_addresses);
    return object;
}

static json_t *of_settings(const model *session)
{
    json_t *object = json_object();
    for (size_t i = 0; i < session->setting_count; i++) {
        const model_setting *setting = &session->settings[i];
        const char *choices = setting->field.choices;
        json_object_set_new(object, setting->field.name,
                            json_pack("{s:o, s:o, s:b, s:s?}", "value",
                                      of_value(&setting->value, choices), "pending",
                                      of_value(&setting->pending, choices), "writable",
                                      !setting->read_only && session->role >= setting->role,
                                      "read_only_because", setting->read_only));
    }
    return object;
}

json_t *json_of_status(const model *session)
{
    const model_status *status = &session->status;
    return json_pack("{s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:s, s:s}", "session",
                     session->session, "state", status->state, "peers", of_natural(status->players),
                     "max_peers", of_id(status->max_players), "settings", of_settings(session),
                     "facts", of_pairs(&status->facts, false), "records",
                     of_natural(status->records), "uptime_s", of_natural(status->uptime_ms / 1000),
                     "tick_ms", of_figure(status->tick_ms), "in_bytes_per_s",
                     of_figure(status->in_bytes_per_s), "out_bytes_per_s",
                     of_figure(status->out_bytes_per_s), "admin", session->admin, "role",
                     role_name(session->role));
}

static json_t *of_peer(const cell_source *at)
{
    const model_peer *peer = at->row;
    const pt_link *link = &peer->link;
    return json_pack(
        "{s:o, s:o, s:s?, s:s, s:s?, s:s?, s:o, s:o, s:o, s:o, s:o, s:s?, s:b, s:s?, s:o, s:o}",
        "id", of_id(peer->entry.id), "slot",
        peer->slot < 0 ? json_null() : json_integer(peer->slot), "name", peer->name, "state",
        peer_state_name(peer->state), "address", at->hide_addresses ? NULL : peer->address,
        "transport", peer->transport, "rtt_ms", of_figure(link->rtt_ms), "jitter_ms",
        of_figure(link->jitter_ms), "loss_pct", of_figure(link->loss_pct), "in_bytes_per_s",
        of_figure(link->in_bytes_per_s), "out_bytes_per_s", of_figure(link->out_bytes_per_s),
        "sync", sync_name(peer->sync), "host", peer->host, "simulated", peer->simulated, "joined",
        of_time(peer->joined_ms), "details", of_pairs(&peer->details, at->hide_addresses));
}

static json_t *of_observers(const model *session, const model_record *record)
{
    json_t *ids = json_array();
    for (size_t i = 0; i < record->observer_count; i++)
        json_array_append_new(ids, of_natural(record->observers[i]));
    const model_peer *peer = record->seen_by_all ? id_map_first(&session->peers) : NULL;
    for (; peer; peer = id_map_next(peer))
        if (peer->state == PT_PEER_CONNECTED)
            json_array_append_new(ids, of_natural(peer->entry.id));
    return ids;
}

static json_t *of_record(const cell_source *at)
{
    const model_record *record = at->row;
    json_t *fields = json_object();
    for (size_t i = 0; i < record->type->count; i++) {
        const pt_field *field = &record->type->fields[i];
        set_named(fields, field->name, &record->cells[i].value, field->choices, at->hide_addresses);
    }
    return json_pack("{s:o, s:s, s:o, s:o, s:o}", "id", of_id(record->entry.id), "type",
                     record->type->name, "owner", of_id(record->owner), "observers",
                     of_observers(at->session, record), "fields", fields);
}

static json_t *of_event(const cell_source *at)
{
    const model_event *event = at->row;
    return json_pack("{s:o, s:s, s:o, s:s, s:o}", "time", of_time(event->time_ms), "kind",
                     event->kind, "peer", of_id(event->peer), "text", event->text, "details",
                     of_pairs(&event->details, at->hide_addresses));
}

/* A gap among the packets has only a time, a kind, and its explanation as the fields. */
static json_t *of_packet(const cell_source *at)
{
    const model_event *entry = at->row;
    const packet_sample *packet = entry->packet;
    buffer hex = {0};
    if (packet)
        format_hex(&hex, packet->data, sample_kept(packet));
    json_t *object = json_pack(
        "{s:o, s:o, s:s?, s:o, s:s?, s:o, s:s, s:s?, s:s}", "time", of_time(entry->time_ms), "peer",
        of_id(entry->peer), "from", packet ? sample_sender(packet) : NULL, "channel",
        packet ? json_integer(packet->channel) : json_null(), "delivery",
        packet ? packet->delivery : NULL, "size", packet ? of_natural(packet->size) : json_null(),
        "kind", entry->kind, "hex", packet ? buffer_text(&hex) : NULL, "fields", entry->text);
    buffer_free(&hex);
    return object;
}

/* A member NAME_ms becomes the time NAME. */
static json_t *of_entry(const cell_source *at, json_t *object, const char *members)
{
    const model_entry *entry = at->row;
    char name[PT_MAX_NAME + 1];
    while (list_next(&members, name, sizeof name)) {
        const pt_value none = pt_none();
        const pt_value *value = pairs_find(&entry->fields, name);
        char *unit = strstr(name, "_ms");
        if (unit) {
            *unit = '\0';
            json_object_set_new(object, name,
                                of_time(value && value->kind == PT_INT ? value->as.integer : 0));
        } else {
            set_named(object, name, value ? value : &none, NULL, at->hide_addresses);
        }
    }
    return object;
}

static json_t *of_ban(const cell_source *at)
{
    return of_entry(at, json_pack("{s:o}", "id", of_id(((const model_entry *)at->row)->entry.id)),
                    "name,address,account,reason,admin,created_ms,expires_ms");
}

static json_t *of_admin(const cell_source *at)
{
    return of_entry(at, json_object(), "name,role,key,added_ms,expires_ms");
}

json_t *json_of_row(row_kind kind, const cell_source *at)
{
    static json_t *(*const makers[])(const cell_source *) = {
        [ROWS_PEERS] = of_peer,     [ROWS_RECORDS] = of_record, [ROWS_EVENTS] = of_event,
        [ROWS_PACKETS] = of_packet, [ROWS_BANS] = of_ban,       [ROWS_ADMINS] = of_admin};
    return must(makers[kind](at));
}
