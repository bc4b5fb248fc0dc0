/* The commands that only look: the status, and each of the tables. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/cmd/commands.h"
#include "cli/common/connect.h"
#include "cli/common/from_recording.h"
#include "cli/output/csv.h"
#include "cli/output/json.h"
#include "cli/output/output.h"
#include "cli/output/print_table.h"
#include "console/table/column.h"
#include "console/text/format.h"
#include "os/signal.h"
#include "wire/value.h"

typedef struct reading {
    row_kind kind;
    bool json, csv, follow;
    bool titled; /* the first line of CSV has been printed */
    char *filter_text;
    filter *only;
    pt_id printed; /* the last event or packet */
    cli_connection visit;
    archive stored;
} reading;

static const option json_flags[] = {
    {"json", OPTION_SWITCH, offsetof(reading, json), .help = "print JSON"},
    {0},
};

static const option table_flags[] = {
    {"json", OPTION_SWITCH, offsetof(reading, json), .help = "print JSON"},
    {"csv", OPTION_SWITCH, offsetof(reading, csv), .help = "print CSV, for a spreadsheet"},
    {"filter", OPTION_TEXT, offsetof(reading, filter_text), .meta = "TERMS",
     .help = "only rows that match, such as 'rtt > 150 ms or loss > 5%'"},
    {0},
};

static const option follow_flags[] = {
    {"follow", OPTION_SWITCH, offsetof(reading, follow), .help = "keep printing new ones",
     .letter = 'f'},
    {0},
};

static const session_mirror *mirror_of(const reading *self)
{
    return self->stored.path ? self->stored.place.state : client_model(self->visit.link);
}

/* With no session yet, this can tell only of a filter that no session could match. */
static bool filter_is_possible(const reading *self)
{
    words findings = {0};
    bool possible = filter_review(self->only, NULL, &findings) != FILTER_IMPOSSIBLE;
    if (!possible)
        notify("--filter: %s", findings.items[0]);
    words_free(&findings);
    return possible;
}

static void warn_of_filter(const reading *self)
{
    words findings = {0};
    /* A long recording has older events than the mirror does, of which nothing can be said. */
    if (self->stored.path && self->kind == ROWS_EVENTS &&
        mirror_of(self)->events.last > MIRROR_FEED_SIZE)
        return;
    filter_review(self->only, mirror_of(self), &findings);
    for (size_t i = 0; i < findings.count; i++)
        notify("--filter: warning: %s", findings.items[i]);
    words_free(&findings);
}

static exit_status begin(reading *self, const invocation *call, row_kind kind, unsigned tables)
{
    pt_error error;
    *self = (reading){.kind = kind};
    if (!invocation_apply(call, json_flags, self, &error) ||
        !invocation_apply(call, table_flags, self, &error) ||
        !invocation_apply(call, follow_flags, self, &error))
        return complain(STATUS_USAGE, &error);
    if (self->json && self->csv) {
        notify("choose one of --json and --csv");
        return STATUS_USAGE;
    }
    if (self->filter_text && !(self->only = filter_parse(kind, self->filter_text, &error))) {
        error_prefix(&error, "--filter: ");
        return complain(STATUS_USAGE, &error);
    }
    if (!filter_is_possible(self))
        return STATUS_USAGE;
    /* Only a table that shows or tests a record's field needs the records. */
    if (filter_needs_records(self->only))
        tables |= TABLE_BIT(TABLE_RECORDS);
    exit_status status = cli_connection_prepare(&self->visit, call);
    const profile_table *roster = &self->visit.settings.peers;
    if (status == STATUS_DONE && kind == ROWS_PEERS && tables & TABLE_BIT(TABLE_PEERS) &&
        !self->json && (strchr(roster->columns, '.') || strchr(roster->sort, '.')))
        tables |= TABLE_BIT(TABLE_RECORDS);
    client_config config = {.tables = tables | TABLE_BIT(TABLE_STATUS),
                            .refresh_ms = ADMIN_SLOWEST_REFRESH_MS};
    if (status == STATUS_DONE)
        status = archive_open(&self->stored, call, tables);
    if (status == STATUS_DONE && self->stored.path && self->follow) {
        notify("choose one of --follow and --from");
        return STATUS_USAGE;
    }
    if (status == STATUS_DONE && !self->stored.path)
        status = cli_connection_connect(&self->visit, &config);
    if (status == STATUS_DONE)
        warn_of_filter(self);
    return status;
}

static exit_status end(reading *self, exit_status status)
{
    cli_connection_end(&self->visit);
    archive_close(&self->stored);
    filter_free(self->only);
    options_free(table_flags, self);
    return status;
}

static void print_entry(const char *label, buffer *value)
{
    buffer line = {0};
    buffer_printf(&line, "%-14s %s", label, buffer_text(value));
    print_line(buffer_text(&line));
    buffer_free(&line);
    buffer_truncate(value, 0);
}

static void print_status(const cell_source *at)
{
    const session_mirror *session = at->session;
    const mirror_status *status = &session->status;
    buffer value = {0};
    buffer_puts(&value, session->session);
    print_entry("session", &value);
    buffer_puts(&value, status->state);
    print_entry("state", &value);
    format_span(&value, status->uptime_ms);
    print_entry("up", &value);
    buffer_printf(&value, "%" PRIu64, status->players);
    if (status->max_players)
        buffer_printf(&value, "/%" PRIu64, status->max_players);
    print_entry("players", &value);
    buffer_printf(&value, "%" PRIu64, status->records);
    print_entry("records", &value);
    for (size_t i = 0; i < status->facts.count; i++) {
        const pt_pair *fact = &status->facts.items[i];
        pt_value shown = column_shown(fact->name, &fact->value, at);
        value_format(&value, &shown, NULL, VALUE_EXACT);
        print_entry(fact->name, &value);
    }
    for (size_t i = 0; i < session->setting_count; i++) {
        const setting_def *setting = &session->settings[i];
        format_setting(&value, setting);
        if (setting->read_only)
            buffer_printf(&value, " (read-only: %s)", setting->read_only);
        print_entry(setting->field.name, &value);
    }
    format_ms(&value, status->tick_ms);
    print_entry("tick", &value);
    format_bytes(&value, status->in_bytes_per_s);
    print_entry("in/s", &value);
    format_bytes(&value, status->out_bytes_per_s);
    print_entry("out/s", &value);
    buffer_printf(&value, "%s (%s)", session->admin, role_name(session->role));
    print_entry("you", &value);
    buffer_free(&value);
}

static exit_status run_status(const invocation *call)
{
    reading self;
    exit_status status = begin(&self, call, ROWS_PEERS, TABLE_BIT(TABLE_SETTINGS));
    if (status == STATUS_DONE && self.json)
        print_json(json_of_status(mirror_of(&self), self.visit.settings.hide_addresses));
    else if (status == STATUS_DONE)
        print_status(&(cell_source){.session = mirror_of(&self),
                                    .hide_addresses = self.visit.settings.hide_addresses});
    return end(&self, status);
}

static exit_status run_table(const invocation *call, row_kind kind, unsigned tables)
{
    reading self;
    exit_status status = begin(&self, call, kind, tables);
    if (status == STATUS_DONE)
        print_table(&self.visit.settings, mirror_of(&self), kind, self.only,
                    self.json  ? FORM_JSON
                    : self.csv ? FORM_CSV
                               : FORM_TEXT);
    return end(&self, status);
}

static exit_status run_peers(const invocation *call)
{
    return run_table(call, ROWS_PEERS, TABLE_BIT(TABLE_PEERS));
}

static exit_status run_bans(const invocation *call)
{
    return run_table(call, ROWS_BANS, TABLE_BIT(TABLE_BANS));
}

static exit_status run_admins(const invocation *call)
{
    return run_table(call, ROWS_ADMINS, TABLE_BIT(TABLE_ADMINS));
}

static exit_status run_records(const invocation *call)
{
    return run_table(call, ROWS_RECORDS, TABLE_BIT(TABLE_PEERS) | TABLE_BIT(TABLE_RECORDS));
}

static void format_packet(buffer *out, const mirror_event *entry)
{
    enum { HEX_BYTES = 16 };
    const packet_sample *packet = entry->packet;
    buffer hex = {0};
    format_hex(&hex, packet->data, MIN(sample_kept(packet), HEX_BYTES));
    buffer_puts(&hex, packet->size > HEX_BYTES ? "..." : "");
    buffer_printf(out, "  peer %-3" PRIu64 " %s  ch %u  %4" PRIu64 " B  %-14s  %-*s  %s",
                  entry->peer, sample_sender(packet), packet->channel, packet->size, entry->kind,
                  2 * HEX_BYTES + 3, buffer_text(&hex), entry->text);
    buffer_free(&hex);
}

/* What the Joins view has in columns, for an attempt that has ended. */
static void format_attempt(buffer *out, const pairs *details)
{
    const pt_value *stage = pairs_find(details, "stage");
    const pt_value *stayed = pairs_find(details, "stayed_ms");
    const pt_value *advice = pairs_find(details, "advice");
    double ms;
    if (!stage || !stayed || !value_number(stayed, &ms))
        return;
    buffer_puts(out, " [got to: ");
    value_format(out, stage, NULL, 0);
    buffer_printf(out, "; stayed %.1f s]%s", ms / 1000, advice ? " " : "");
    if (advice)
        value_format(out, advice, NULL, 0);
}

static void print_feed_entry(const reading *self, const cell_source *at)
{
    const mirror_event *entry = at->row;
    if (self->json) {
        print_json(json_of_row(self->kind, at));
        return;
    }
    if (self->csv) {
        csv_print_row(self->kind, at);
        return;
    }
    buffer line = {0};
    format_clock(&line, entry->time_ms);
    if (entry->packet)
        format_packet(&line, entry);
    else
        buffer_printf(&line, "  %-8s  %s", entry->kind, entry->text);
    format_attempt(&line, &entry->details);
    print_line(buffer_text(&line));
    buffer_free(&line);
}

static void print_new_entries(void *user)
{
    reading *self = user;
    const session_mirror *session = mirror_of(self);
    const mirror_feed *feed = feed_of(session, self->kind);
    cell_source at = {.session = session, .hide_addresses = self->visit.settings.hide_addresses};
    if (self->csv && !self->titled)
        csv_print_titles(self->kind, session);
    self->titled = true;
    for (pt_id id = MAX(self->printed + 1, mirror_feed_first(feed)); id <= feed->last; id++)
        if ((at.row = mirror_feed_find(feed, id)) && filter_matches(self->only, &at))
            print_feed_entry(self, &at);
    self->printed = feed->last;
    fflush(stdout);
}

static exit_status print_feed(reading *self)
{
    exit_status status = STATUS_DONE;
    if (self->stored.path)
        archive_walk_events(&self->stored, print_new_entries, self);
    else
        print_new_entries(self);
    while (self->follow && status == STATUS_DONE && !os_stop_requested() && !ferror(stdout)) {
        status = cli_connection_follow(&self->visit);
        print_new_entries(self);
    }
    return status;
}

static exit_status run_events(const invocation *call)
{
    reading self;
    exit_status status = begin(&self, call, ROWS_EVENTS, TABLE_BIT(TABLE_EVENTS));
    return end(&self, status == STATUS_DONE ? print_feed(&self) : status);
}

static exit_status run_packets(const invocation *call)
{
    reading self;
    exit_status status = begin(&self, call, ROWS_PACKETS, TABLE_BIT(TABLE_PACKETS));
    if (status != STATUS_DONE)
        return end(&self, status);
    const char *withheld = packets_withheld(mirror_of(&self));
    if (withheld)
        notify("%s", withheld);
    return end(&self, withheld ? STATUS_DENIED : print_feed(&self));
}

const subcommand status_command = {.name = "status",
                                   .usage = "",
                                   .help = "Print the session's state and settings",
                                   .options = {json_flags, archive_flags, console_flags},
                                   .run = run_status};

const subcommand peers_command = {.name = "peers",
                                  .usage = "",
                                  .help = "Print the roster, with link figures",
                                  .options = {table_flags, archive_flags, console_flags},
                                  .run = run_peers};

const subcommand records_command = {.name = "records",
                                    .usage = "",
                                    .help = "Print the replicated records",
                                    .options = {table_flags, archive_flags, console_flags},
                                    .run = run_records};

const subcommand events_command = {
    .name = "events",
    .usage = "",
    .help = "Print recent events",
    .options = {table_flags, follow_flags, archive_flags, console_flags},
    .run = run_events};

const subcommand packets_command = {.name = "packets",
                                    .usage = "",
                                    .help = "Print recent packets, as hex and decoded",
                                    .options = {table_flags, follow_flags, console_flags},
                                    .run = run_packets};

const subcommand bans_command = {.name = "bans",
                                 .usage = "",
                                 .help = "Print the bans in force",
                                 .options = {table_flags, archive_flags, console_flags},
                                 .run = run_bans};

const subcommand admins_command = {.name = "admins",
                                   .usage = "",
                                   .help = "Print the admins and the open invites",
                                   .options = {table_flags, archive_flags, console_flags},
                                   .run = run_admins};
