/* The names that a filter can compare: the columns, the keys of the JSON, and a game's own. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/util.h"
#include "console/filter/tree.h"
#include "console/table/column_tables.h"
#include "os/os.h"
#include "wire/value.h"

#define PEER ((const mirror_peer *)at->row)
#define EVENT ((const mirror_event *)at->row)

enum {
    PEERS = 1 << ROWS_PEERS,
    RECORDS = 1 << ROWS_RECORDS,
    EVENTS = 1 << ROWS_EVENTS,
    JOINS = 1 << ROWS_JOINS,
    PACKETS = 1 << ROWS_PACKETS,
    BANS = 1 << ROWS_BANS,
    ADMINS = 1 << ROWS_ADMINS,
    SESSIONS = 1 << ROWS_SESSIONS
};

static pt_value known_time(int64_t wall_ms)
{
    return wall_ms ? pt_int(wall_ms) : pt_none();
}

static pt_value entry_time(const column *self, const cell_source *at)
{
    char name[COLUMN_KEY_SIZE + 4];
    snprintf(name, sizeof name, "%s_ms", self->key);
    const pt_value *found = pairs_find(&((const mirror_entry *)at->row)->fields, name);
    return known_time(found && found->kind == PT_INT ? found->as.integer : 0);
}

VALUE(is_host, pt_bool(PEER->host))
VALUE(is_simulated, pt_bool(PEER->simulated != NULL))
VALUE(joined, known_time(PEER->joined_ms))
VALUE(event_time, known_time(EVENT->time_ms))
VALUE(peer_details, pt_uint(PEER->details.count))
VALUE(event_details, pt_uint(EVENT->details.count))

static void as_utc(const column *self, const cell_source *at, buffer *out)
{
    char text[OS_TIME_SIZE];
    os_format_time(self->value(self, at).as.integer, text);
    buffer_puts(out, text);
}

static void as_trouble(const column *self, const cell_source *at, buffer *out)
{
    (void)self;
    buffer_puts(out, PEER->simulated ? PEER->simulated : "");
}

static void as_details(const column *self, const cell_source *at, buffer *out)
{
    const pairs *list = self->value == peer_details ? &PEER->details : &EVENT->details;
    for (const pt_pair *pair = list->items; pair && pair < list->items + list->count; pair++) {
        pt_value shown = column_shown(pair->name, &pair->value, at);
        buffer_printf(out, "%s%s=", pair > list->items ? " " : "", pair->name);
        value_format(out, &shown, NULL, 1);
    }
}

/* A column with no row here can be compared with anything, and takes no unit. */
static const name_info names[] = {
    {PEERS | RECORDS | BANS | ADMINS, "id", .type = HOLDS_NUMBER},
    {PEERS, "slot", .type = HOLDS_NUMBER, .values = "host"},
    {PEERS | BANS | ADMINS | SESSIONS, "name", .type = HOLDS_TEXT},
    {PEERS, "state", .type = HOLDS_TEXT, .values = "Connected,Connecting,silent"},
    {PEERS | JOINS | BANS | SESSIONS, "address", .type = HOLDS_TEXT},
    {PEERS, "transport", "via", .type = HOLDS_TEXT, .usual = "udp,tcp,ws,local"},
    {PEERS | SESSIONS, "rtt", "rtt_ms,ping,latency", .type = HOLDS_NUMBER, .counts = UNIT_MS},
    {PEERS, "history", .type = HOLDS_ANY, .counts = UNIT_MS},
    {PEERS, "jitter", "jitter_ms", .type = HOLDS_NUMBER, .counts = UNIT_MS},
    {PEERS | SESSIONS, "loss", "loss_pct", .type = HOLDS_NUMBER, .counts = UNIT_PERCENT},
    {PEERS, "in", "in_bytes_per_s,in/s", .type = HOLDS_NUMBER, .counts = UNIT_BYTES_PER_S},
    {PEERS, "out", "out_bytes_per_s,out/s", .type = HOLDS_NUMBER, .counts = UNIT_BYTES_PER_S},
    {PEERS, "sync", .type = HOLDS_TEXT, .values = "ok,diverged,resyncing"},
    {PEERS, "time", .type = HOLDS_NUMBER, .counts = UNIT_S},
    {PEERS, "silent", "silent_s", .type = HOLDS_NUMBER, .counts = UNIT_S},
    {PEERS, "host", .type = HOLDS_SWITCH, .value = is_host},
    {PEERS, "simulated", .type = HOLDS_ANY, .value = is_simulated, .format = as_trouble},
    {PEERS, "joined", .type = HOLDS_TIME, .value = joined, .format = as_utc},
    {PEERS, "details", .value = peer_details, .format = as_details},
    {RECORDS, "type", .type = HOLDS_TEXT},
    {EVENTS | JOINS | PACKETS, "time", .type = HOLDS_TIME, .value = event_time},
    {EVENTS | PACKETS, "kind", .type = HOLDS_TEXT, .usual = ""},
    {EVENTS | PACKETS, "peer", .type = HOLDS_NUMBER},
    {EVENTS | JOINS, "text", .type = HOLDS_TEXT},
    {EVENTS, "details", .value = event_details, .format = as_details},
    {JOINS, "name", "who", .type = HOLDS_TEXT},
    {JOINS, "stayed", .type = HOLDS_NUMBER, .counts = UNIT_S},
    {PACKETS, "from", .type = HOLDS_TEXT, .values = "player,server"},
    {PACKETS, "channel", "ch", .type = HOLDS_NUMBER},
    {PACKETS, "delivery", .type = HOLDS_TEXT, .usual = "reliable,unreliable,unsequenced"},
    {PACKETS, "size", .type = HOLDS_NUMBER, .counts = UNIT_BYTES},
    {PACKETS, "fields", .type = HOLDS_TEXT},
    {BANS, "account", .type = HOLDS_TEXT},
    {BANS, "admin", "by", .type = HOLDS_TEXT},
    {BANS, "reason", .type = HOLDS_TEXT},
    {BANS | ADMINS, "ends", .type = HOLDS_NUMBER, .counts = UNIT_S},
    {BANS, "created", .type = HOLDS_TIME, .value = entry_time, .format = as_utc},
    {BANS | ADMINS, "expires", .type = HOLDS_TIME, .value = entry_time, .format = as_utc},
    {ADMINS, "added", .type = HOLDS_TIME, .value = entry_time, .format = as_utc},
    {ADMINS, "role", .type = HOLDS_TEXT, .values = "viewer,moderator,owner"},
    {ADMINS, "state", .type = HOLDS_TEXT, .values = "admin,invited"},
    {SESSIONS, "state", .type = HOLDS_TEXT},
    {SESSIONS, "players", "peers", .type = HOLDS_ANY},
    {SESSIONS, "tick", "tick_ms", .type = HOLDS_NUMBER, .counts = UNIT_MS},
    {SESSIONS, "alerts", .type = HOLDS_NUMBER},
};

const name_info *name_info_find(row_kind kind, const char *name)
{
    for (const name_info *row = names; row < names + COUNT(names); row++)
        if (row->kinds & 1U << kind &&
            (name_equal(row->key, name) || list_find(row->aliases, name) >= 0))
            return row;
    return NULL;
}

void suggest_own_names(suggestion *hint, row_kind kind)
{
    for (const column *fixed = columns_of(kind); fixed->key[0]; fixed++)
        suggest(hint, fixed->key);
    for (const name_info *row = names; row < names + COUNT(names); row++) {
        if (!(row->kinds & 1U << kind))
            continue;
        suggest(hint, row->key);
        suggest_list(hint, row->aliases);
    }
}

static void find_prefixed(row_kind kind, const char *prefix, const char *name, column *out)
{
    char key[2 * COLUMN_KEY_SIZE];
    snprintf(key, sizeof key, "%s.%s", prefix, name);
    column_find(kind, key, out, NULL);
}

/* The JSON has `details` and `fields` where a column has `detail` and `*`. */
static void find_dotted(row_kind kind, term *out)
{
    const char *last = strchr(out->name, '.') + 1;
    bool is_detail = kind != ROWS_RECORDS && strncasecmp(out->name, "detail.", 7) == 0;
    column_find(kind, out->name, is_detail ? &out->detail : &out->field, NULL);
    if (kind != ROWS_RECORDS && strncasecmp(out->name, "details.", 8) == 0)
        find_prefixed(kind, "detail", last, &out->detail);
    if (kind == ROWS_RECORDS && strncasecmp(out->name, "fields.", 7) == 0)
        find_prefixed(kind, "*", last, &out->detail);
}

static void find_bare(row_kind kind, term *out)
{
    const name_info *info = name_info_find(kind, out->name);
    bool is_column = column_find(kind, out->name, &out->own, NULL);
    if (info && !column_find(kind, info->key, &out->own, NULL)) {
        out->own = (column){.value = info->value, .format = info->format};
        text_copy(out->own.key, sizeof out->own.key, info->key);
    }
    if (info)
        out->info = info;
    if (!is_column && kind != ROWS_EVENTS)
        find_prefixed(kind, "*", out->name, &out->field);
    if (!is_column && kind != ROWS_RECORDS)
        find_prefixed(kind, "detail", out->name, &out->detail);
}

bool term_find_name(row_kind kind, term *out, pt_error *error)
{
    static const name_info anything = {.key = ""};
    out->info = &anything;
    if (strchr(out->name, '.'))
        find_dotted(kind, out);
    else
        find_bare(kind, out);
    if (out->own.value || out->detail.value || out->field.value)
        return true;
    suggestion hint = {.typed = out->name};
    suggest_own_names(&hint, kind);
    if (hint.text[0])
        return fail(error, "unknown column \"%s\"%s", out->name, hint.text);
    return column_find(kind, out->name, &out->own, error); /* which lists them */
}

static bool session_has_name(const term *one, row_kind kind, const session_mirror *session)
{
    for (size_t i = 0; i < PT_MAX_TYPES; i++)
        if (session->types[i] && column_field_of(&one->field, session->types[i]) >= 0)
            return true;
    cell_source at = {.session = session};
    at.row = kind == ROWS_PEERS && one->detail.value ? id_map_first(&session->peers) : NULL;
    for (; at.row; at.row = id_map_next(at.row))
        if (column_value(&one->detail, &at).kind != PT_NONE)
            return true;
    return false;
}

bool term_name_is_games(term *one, row_kind kind, const session_mirror *session)
{
    if (!one->field.value || !session)
        return false;
    if (one->asked != session || one->asked_revision != session->revision)
        one->game_has_name = session_has_name(one, kind, session);
    one->asked = session;
    one->asked_revision = session->revision;
    return one->game_has_name;
}
