/* How each message from a session changes the mirror. Nothing in a message is trusted. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/util.h"
#include "mirror/rows.h"
#include "os/os.h"
#include "wire/value.h"

/* An absent key leaves NULL, or `fallback`. */
static bool take_text_if_changed(message *in, unsigned key, char **slot, const char *fallback,
                                 bool *changed)
{
    text_space space;
    get_text(in, key, space.text, sizeof space.text);
    return text_replace(slot, message_has(in, key) ? space.text : fallback, PT_MAX_TEXT, changed);
}

static bool take_text(message *in, unsigned key, char **slot, const char *fallback)
{
    return take_text_if_changed(in, key, slot, fallback, NULL);
}

static bool take_value(message *in, unsigned key, pt_kind kind, pt_value *slot)
{
    text_space space;
    pt_reader *reader = get_key(in, key);
    pt_value value = reader ? value_read(reader, kind, &space) : pt_none();
    return value_store(slot, &value, NULL);
}

/* A time, kept between 1970 and 9999. */
static int64_t get_time(message *in, unsigned key)
{
    int64_t time_ms = get_int(in, key);
    return time_ms < 0 ? 0 : MIN(time_ms, OS_LAST_WALL_MS);
}

static pt_role get_role(message *in, unsigned key)
{
    uint64_t role = get_uint(in, key);
    return role >= PT_ROLE_VIEWER && role <= PT_ROLE_OWNER ? (pt_role)role : PT_ROLE_VIEWER;
}

static bool recost(session_mirror *self, size_t *cost, size_t fresh)
{
    self->cost += fresh - *cost;
    *cost = fresh;
    return self->cost <= MIRROR_MAX_BYTES;
}

static size_t pairs_cost(const pairs *list)
{
    size_t cost = 0;
    for (size_t i = 0; i < list->count; i++) {
        const pt_value *value = &list->items[i].value;
        cost += 128 + (value->kind == PT_TEXT ? strlen(value->as.text) : 0);
    }
    return cost;
}

static bool is_feed(uint64_t which)
{
    return which == TABLE_EVENTS || which == TABLE_PACKETS;
}

static void mark_restart(const session_mirror *self, mirror_feed *feed)
{
    mirror_event *gap = rows_add_event(feed, self->status.time_ms, "gap",
                                       "the session was lost here, and has restarted");
    pt_value yes = pt_bool(true);
    if (gap)
        pairs_set(&gap->details, "restarted", &yes, NULL);
    feed->restarted_at = feed->last;
    feed->last_number = 0;
}

/* The feeds stay: they are the story of what happened before the link came back. */
static bool apply_welcome(session_mirror *self, message *in)
{
    uint64_t incarnation = get_uint(in, WELCOME_INCARNATION);
    if (self->incarnation && self->incarnation != incarnation) {
        mark_restart(self, &self->events);
        if (self->packets.last)
            mark_restart(self, &self->packets);
    }
    for (admin_table which = 0; which < TABLE_COUNT; which++)
        if (!is_feed(which))
            rows_clear(self, which);
    self->synced = 0;
    self->incarnation = incarnation;
    self->role = get_role(in, WELCOME_ROLE);
    get_text(in, WELCOME_SESSION, self->session, sizeof self->session);
    get_text(in, WELCOME_ADMIN, self->admin, sizeof self->admin);
    return incarnation != 0;
}

static void sample_round_trips(session_mirror *self, uint64_t seconds)
{
    size_t shift = (size_t)MIN(seconds, MIRROR_HISTORY_SECONDS);
    for (mirror_peer *peer = id_map_first(&self->peers); peer; peer = id_map_next(peer)) {
        float *history = peer->rtt_history;
        memmove(history, history + shift, (MIRROR_HISTORY_SECONDS - shift) * sizeof *history);
        /* Heartbeats drift across second boundaries, so one missed second is not a gap. */
        for (size_t age = 0; age < shift; age++)
            history[MIRROR_HISTORY_SECONDS - 1 - age] =
                (float)(age == 0 || shift == 2 ? peer->link.rtt_ms : PT_UNKNOWN);
    }
}

static bool apply_status(session_mirror *self, message *in)
{
    mirror_status *status = &self->status;
    uint64_t uptime_ms = get_uint(in, STATUS_UPTIME);
    if (uptime_ms / 1000 > status->uptime_ms / 1000)
        sample_round_trips(self, uptime_ms / 1000 - status->uptime_ms / 1000);
    status->uptime_ms = uptime_ms;
    status->time_ms = get_time(in, STATUS_TIME);
    get_text(in, STATUS_STATE, status->state, sizeof status->state);
    status->players = get_uint(in, STATUS_PLAYERS);
    status->max_players = get_uint(in, STATUS_MAX_PLAYERS);
    status->records = get_uint(in, STATUS_RECORDS);
    status->tick_ms = get_figure(in, STATUS_TICK);
    status->tick_budget_ms = get_figure(in, STATUS_TICK_BUDGET);
    status->in_bytes_per_s = get_figure(in, STATUS_IN);
    status->out_bytes_per_s = get_figure(in, STATUS_OUT);
    return pairs_read(get_key(in, STATUS_FACTS), &status->facts);
}

static bool apply_type(session_mirror *self, message *in)
{
    uint64_t number = get_uint(in, TYPE_NUMBER);
    pt_reader *definition = get_key(in, TYPE_DEFINITION);
    if (number >= PT_MAX_TYPES || !definition)
        return false;
    if (self->types[number]) /* a type never changes */
        return true;
    record_type *type = malloc(sizeof *type);
    if (type && type_read(definition, type))
        self->types[number] = type;
    else
        free(type);
    return self->types[number] != NULL;
}

static bool store_command(session_mirror *self, const command_def *fresh)
{
    command_def *place = (command_def *)mirror_find_command(self, fresh->name);
    if (place) {
        command_def_release(place);
    } else {
        command_def *commands = self->command_count < 2 * PT_MAX_COMMANDS
                                    ? array_grow(self->commands, self->command_count, sizeof *place)
                                    : NULL;
        if (!commands)
            return false;
        self->commands = commands;
        place = &commands[self->command_count++];
    }
    *place = *fresh;
    return true;
}

static bool apply_command(session_mirror *self, message *in)
{
    command_def fresh = {.role = get_role(in, COMMAND_ROLE),
                         .destructive = get_bool(in, COMMAND_DESTRUCTIVE)};
    bool ok = take_text(in, COMMAND_NAME, &fresh.name, "") && name_valid(fresh.name, "") &&
              take_text(in, COMMAND_USAGE, &fresh.usage, "") &&
              take_text(in, COMMAND_HELP, &fresh.help, "") &&
              take_text(in, COMMAND_UNAVAILABLE, &fresh.unavailable, NULL) &&
              store_command(self, &fresh);
    if (!ok)
        command_def_release(&fresh);
    return ok;
}

static bool store_setting(session_mirror *self, const setting_def *fresh)
{
    setting_def *place = (setting_def *)mirror_find_setting(self, fresh->field.name);
    if (place) {
        setting_def_release(place);
    } else {
        setting_def *settings = self->setting_count < PT_MAX_SETTINGS
                                    ? array_grow(self->settings, self->setting_count, sizeof *place)
                                    : NULL;
        if (!settings)
            return false;
        self->settings = settings;
        place = &settings[self->setting_count++];
    }
    *place = *fresh;
    return true;
}

static bool apply_setting(session_mirror *self, message *in)
{
    pt_reader *field = get_key(in, SETTING_FIELD);
    setting_def fresh = {.role = get_role(in, SETTING_ROLE)};
    bool ok = field && field_read(field, &fresh.field) &&
              take_text(in, SETTING_HELP, &fresh.help, "") &&
              take_text(in, SETTING_READ_ONLY, &fresh.read_only, NULL) &&
              take_text(in, SETTING_WHEN, &fresh.when, "") &&
              take_value(in, SETTING_VALUE, fresh.field.kind, &fresh.value) &&
              take_value(in, SETTING_PENDING, fresh.field.kind, &fresh.pending) &&
              store_setting(self, &fresh);
    if (!ok)
        setting_def_release(&fresh);
    return ok;
}

static bool apply_peer(session_mirror *self, message *in)
{
    pt_id id = get_uint(in, PEER_ID);
    mirror_peer *peer = id_map_find(&self->peers, id);
    if (!peer && id && id <= UINT32_MAX && id_map_count(&self->peers) < PT_MAX_PEERS)
        peer = rows_add_peer(self, id);
    if (!peer)
        return false;
    int64_t slot = message_has(in, PEER_SLOT) ? get_int(in, PEER_SLOT) : PT_NO_SLOT;
    uint64_t sync = get_uint(in, PEER_SYNC);
    uint64_t silent_s = get_uint(in, PEER_SILENT);
    peer->slot = slot >= 0 && slot <= INT32_MAX ? (int32_t)slot : PT_NO_SLOT;
    peer->state = get_uint(in, PEER_STATE) ? PT_PEER_CONNECTED : PT_PEER_CONNECTING;
    peer->host = get_bool(in, PEER_HOST);
    peer->silent_s = (uint32_t)MIN(silent_s, UINT32_MAX);
    peer->sync = sync <= PT_SYNC_RESYNCING ? (pt_sync)sync : PT_SYNC_UNKNOWN;
    peer->joined_ms = get_time(in, PEER_JOINED);
    peer->joined_uptime_ms =
        message_has(in, PEER_JOINED_UPTIME) ? get_int(in, PEER_JOINED_UPTIME) : -1;
    peer->link =
        (pt_link){get_figure(in, PEER_RTT), get_figure(in, PEER_JITTER), get_figure(in, PEER_LOSS),
                  get_figure(in, PEER_IN), get_figure(in, PEER_OUT)};
    bool renamed = false;
    bool named = take_text_if_changed(in, PEER_NAME, &peer->name, NULL, &renamed);
    if (renamed)
        rows_journal_owned(self, id);
    return named && take_text(in, PEER_ADDRESS, &peer->address, NULL) &&
           take_text(in, PEER_SIMULATED, &peer->simulated, NULL) &&
           take_text(in, PEER_TRANSPORT, &peer->transport, NULL) &&
           pairs_read(get_key(in, PEER_DETAILS), &peer->details) &&
           recost(self, &peer->cost, 2048 + pairs_cost(&peer->details));
}

static bool take_observers(mirror_record *record, pt_reader *reader)
{
    size_t count = reader ? pt_read_array(reader) : 0;
    if (count > PT_MAX_OBSERVERS)
        return false;
    if (count != record->observer_count) {
        pt_id *observers = count ? calloc(count, sizeof *observers) : NULL;
        if (count && !observers)
            return false;
        free(record->observers);
        record->observers = observers;
        record->observer_count = (uint32_t)count;
    }
    record->seen_by_all = !reader;
    for (size_t i = 0; i < count; i++)
        record->observers[i] = pt_read_uint(reader);
    return true;
}

static bool take_cells(session_mirror *self, mirror_record *record, pt_reader *reader, bool is_new)
{
    const record_type *type = record->type;
    size_t cost = 2 * sizeof *record + record->observer_count * sizeof(pt_id);
    bool ok = reader && pt_read_array(reader) == type->count;
    for (size_t i = 0; ok && i < type->count; i++) {
        text_space space;
        mirror_cell *cell = &record->cells[i];
        pt_value value = value_read(reader, type->fields[i].kind, &space);
        bool changed = false;
        ok = value_store(&cell->value, &value, &changed);
        if (changed && !is_new)
            cell->changed_ms = self->status.time_ms;
        cost += sizeof *cell + (value.kind == PT_TEXT ? 32 + strlen(value.as.text) : 0);
    }
    return recost(self, &record->cost, cost) && ok;
}

static bool apply_record(session_mirror *self, message *in)
{
    pt_id id = get_uint(in, RECORD_ID);
    uint64_t number = get_uint(in, RECORD_TYPE);
    const record_type *type = number < PT_MAX_TYPES ? self->types[number] : NULL;
    mirror_record *record = id_map_find(&self->records, id);
    if (!id || !type || (record && record->type != type))
        return false;
    bool is_new = !record;
    rows_journal(self, id);
    if (is_new && id_map_count(&self->records) < PT_MAX_RECORDS)
        record = rows_add_record(self, id, type);
    return record && rows_set_owner(self, record, get_uint(in, RECORD_OWNER)) &&
           take_observers(record, get_key(in, RECORD_OBSERVERS)) &&
           take_cells(self, record, get_key(in, RECORD_VALUES), is_new);
}

bool rows_take_event(mirror_feed *feed, message *in, const packet_sample *packet)
{
    char kind[PT_MAX_NAME + 1];
    char text[ADMIN_MAX_EVENT_TEXT + 1];
    mirror_event *event =
        rows_add_event(feed, get_time(in, EVENT_TIME), get_text(in, EVENT_KIND, kind, sizeof kind),
                       get_text(in, EVENT_TEXT, text, sizeof text));
    if (!event)
        return false;
    event->peer = get_uint(in, EVENT_PEER);
    if (packet)
        return rows_set_packet(event, packet);
    bool ok = pairs_read(get_key(in, EVENT_DETAILS), &event->details);
    if (strcmp(kind, "gap") == 0 && pairs_find(&event->details, "restarted"))
        feed->restarted_at = event->id;
    return ok;
}

static bool take_entry(mirror_feed *feed, message *in, const packet_sample *packet)
{
    char text[64];
    uint64_t number = get_uint(in, EVENT_NUMBER);
    int64_t time_ms = get_time(in, EVENT_TIME);
    if (number <= feed->last_number) /* sent again after a reconnect */
        return true;
    if (feed->last_number && number > feed->last_number + 1) {
        snprintf(text, sizeof text, "%" PRIu64 " %s were missed here",
                 number - feed->last_number - 1, packet ? "packets" : "events");
        rows_add_event(feed, time_ms, "gap", text);
    }
    feed->last_number = number;
    return rows_take_event(feed, in, packet);
}

static bool apply_event(session_mirror *self, message *in)
{
    return take_entry(&self->events, in, NULL);
}

static bool apply_packet(session_mirror *self, message *in)
{
    packet_sample packet;
    return sample_read(in, &packet) && take_entry(&self->packets, in, &packet);
}

static bool apply_entry(session_mirror *self, message *in)
{
    uint64_t which = get_uint(in, ROWS_TABLE);
    if (which != TABLE_BANS && which != TABLE_ADMINS) /* a table from a later release */
        return true;
    mirror_entry *entry = rows_entry(self, which, get_uint(in, ROWS_ID));
    return entry && pairs_read(get_key(in, ROWS_FIELDS), &entry->fields) &&
           recost(self, &entry->cost, 1024 + pairs_cost(&entry->fields));
}

static bool apply_gone(session_mirror *self, message *in)
{
    uint64_t which = get_uint(in, ROWS_TABLE);
    pt_id id = get_uint(in, ROWS_ID);
    mirror_peer *peer = which == TABLE_PEERS ? id_map_find(&self->peers, id) : NULL;
    mirror_record *record = which == TABLE_RECORDS ? id_map_find(&self->records, id) : NULL;
    if (peer)
        rows_remove_peer(self, peer);
    if (record)
        rows_remove_record(self, record);
    rows_remove_entry(self, which, id);
    return true;
}

static bool apply_reset(session_mirror *self, message *in)
{
    uint64_t which = get_uint(in, ROWS_TABLE);
    if (which < TABLE_COUNT && !is_feed(which))
        rows_clear(self, (admin_table)which);
    return true;
}

static bool apply_synced(session_mirror *self, message *in)
{
    uint64_t which = get_uint(in, ROWS_TABLE);
    if (which < TABLE_COUNT)
        self->synced |= TABLE_BIT(which);
    return true;
}

bool mirror_apply(session_mirror *self, message *in, pt_error *error)
{
    static const struct {
        const char *name;
        bool (*apply)(session_mirror *self, message *in);
    } kinds[] = {
        [ADMIN_WELCOME] = {"welcome", apply_welcome},  [ADMIN_STATUS] = {"status", apply_status},
        [ADMIN_TYPE] = {"type", apply_type},           [ADMIN_COMMAND] = {"command", apply_command},
        [ADMIN_SETTING] = {"setting", apply_setting},  [ADMIN_PEER] = {"peer", apply_peer},
        [ADMIN_RECORD] = {"record", apply_record},     [ADMIN_EVENT] = {"event", apply_event},
        [ADMIN_GONE] = {"deletion", apply_gone},       [ADMIN_RESET] = {"reset", apply_reset},
        [ADMIN_SYNCED] = {"marker", apply_synced},     [ADMIN_PACKET] = {"packet", apply_packet},
        [ADMIN_ENTRY] = {"ban or admin", apply_entry},
    };
    if (in->type >= COUNT(kinds) || !kinds[in->type].apply)
        return true;
    self->revision++;
    if (kinds[in->type].apply(self, in) && message_ok(in)) {
        rows_show_tap(self, in);
        return true;
    }
    if (self->cost > MIRROR_MAX_BYTES)
        return fail(error, "its data passes the console's limit of %d MiB", MIRROR_MAX_BYTES >> 20);
    return fail(error, "it sent a %s that is malformed or past a limit", kinds[in->type].name);
}
