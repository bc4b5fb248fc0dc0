/* `peertop find`. */
#include "app/xalloc.h"
#include "cli/cmd/commands.h"
#include "cli/common/connect.h"
#include "cli/output/output.h"
#include "cli/output/print_table.h"
#include "console/find/finder.h"
#include "console/text/time_spec.h"
#include "history/history_capture.h"
#include "wire/value_json.h"

typedef struct find_options {
    bool json, csv;
    char *since, *until, *from;
    int64_t limit;
} find_options;

static const option find_flags[] = {
    {OPTION("json", OPTION_SWITCH, find_options, json), .help = "print JSON"},
    {OPTION("csv", OPTION_SWITCH, find_options, csv), .help = "print CSV, for a spreadsheet"},
    {OPTION("since", OPTION_TEXT, find_options, since), .meta = "TIME",
     .help = "start there, such as 21:00 or -2h"},
    {OPTION("until", OPTION_TEXT, find_options, until), .meta = "TIME", .help = "stop there"},
    {OPTION("limit", OPTION_NUMBER, find_options, limit), .initial = "1000", .meta = "N",
     .help = "stop after this many matches", .least = 1, .most = 1000000},
    {OPTION("from", OPTION_PATH, find_options, from), .meta = "FILE",
     .help = "search a recording, not the session's history"},
    {0},
};

static json_t *json_of_id(pt_id id)
{
    return id ? natural_json(id) : json_null();
}

static void print_objects(const match_list *found, bool as_json)
{
    json_t *rows = json_array();
    for (const find_match *one = found->items; one && one < found->items + found->count; one++)
        json_array_append_new(rows, json_pack("{s:o, s:s, s:o, s:o, s:s}", "time",
                                              time_json(one->time_ms), "kind", one->kind, "id",
                                              json_of_id(one->id), "peer", json_of_id(one->peer),
                                              "text", one->text));
    if (as_json) {
        print_json(rows);
        return;
    }
    print_csv_objects("time,kind,id,peer,text", rows);
    json_decref(rows);
}

static void print_text(const match_list *found)
{
    buffer time = {0};
    for (size_t i = 0; i < found->count; i++) {
        buffer_truncate(&time, 0);
        time_spec_format(&time, found->items[i].time_ms);
        print_line("%s  %-8s  %s", buffer_text(&time), found->items[i].kind, found->items[i].text);
    }
    buffer_free(&time);
}

static void print_summary(const finder *search)
{
    const match_list *found = &search->matches;
    buffer span = {0};
    finder_describe_span(search, &span);
    if (finder_warning(search))
        notify("warning: %s", finder_warning(search));
    if (found->count == 0)
        notify("no match for %s, %s", search->query.reading, buffer_text(&span));
    else
        notify("%zu match%s for %s, %s", found->count, found->count == 1 ? "" : "es",
               search->query.reading, buffer_text(&span));
    if (found->overflowed)
        notify("there are more: raise --limit, or add --since");
    buffer_free(&span);
}

static exit_status run_search(cli_connection *self, finder *search)
{
    for (finder_update(search); finder_is_running(search); finder_update(search)) {
        if (search->is_waiting)
            cli_connection_step(self);
        else if (self->client)
            client_update(self->client, pt_now_ms());
        if (self->client && client_state_of(self->client) == CLIENT_REFUSED)
            return fail_with(STATUS_DENIED, "%s", client_trouble(self->client));
        if (self->client && cli_connection_timed_out(self))
            return fail_with(STATUS_UNREACHABLE, "%s", client_trouble(self->client));
    }
    if (search->stage == FIND_FAILED)
        return report_error(search->bad_time ? STATUS_USAGE : STATUS_FAILED, &search->error);
    return STATUS_DONE;
}

/* With a client, `own` holds only the present, which has the events that are not yet stored. */
static exit_status find_in(cli_connection *self, const char *line, const find_options *chosen,
                           const session_mirror *session, const history *own)
{
    find_query query;
    pt_error error;
    if (!find_query_parse(line, session, &query, &error)) {
        find_query_free(&query);
        return report_error(STATUS_USAGE, &error);
    }
    if (self->client && query.rows != ROWS_EVENTS)
        own = NULL;
    finder *search =
        finder_start(&query, &(finder_config){.link = self->client,
                                              .own = own,
                                              .limit = (size_t)chosen->limit,
                                              .hide_addresses = self->settings.hide_addresses});
    exit_status status = run_search(self, search);
    if (status == STATUS_DONE && (chosen->json || chosen->csv))
        print_objects(&search->matches, chosen->json);
    else if (status == STATUS_DONE)
        print_text(&search->matches);
    if (status == STATUS_DONE)
        print_summary(search);
    finder_free(search);
    return status;
}

static exit_status find_in_file(cli_connection *self, const char *line, const find_options *chosen)
{
    recording opened;
    pt_error error;
    buffer flaws = {0};
    if (!recording_open(chosen->from, &opened, &error))
        return report_error(STATUS_USAGE, &error);
    recording_describe_flaws(&flaws, &opened, chosen->from);
    if (flaws.size)
        notify("%s", buffer_text(&flaws));
    buffer_free(&flaws);
    playhead end = {.of = &opened.past};
    xcheck_ok(playhead_seek(&end, history_last_ms(&opened.past)));
    exit_status status = find_in(self, line, chosen, end.state, &opened.past);
    playhead_free(&end);
    recording_close(&opened);
    return status;
}

/* The session's present tables give the names that a filter can use. */
static exit_status find_in_session(cli_connection *self, const char *line,
                                   const find_options *chosen)
{
    unsigned tables = TABLE_BIT(TABLE_STATUS) | TABLE_BIT(TABLE_TYPES) | TABLE_BIT(TABLE_PEERS) |
                      TABLE_BIT(TABLE_EVENTS);
    exit_status status = cli_connection_connect(self, (client_config){.tables = tables});
    if (status != STATUS_DONE)
        return status;
    history_capture present;
    history_capture_start(&present, client_mirror(self->client), 0, 0);
    status = find_in(self, line, chosen, present.mirror, &present.past);
    history_capture_stop(&present);
    return status;
}

static void append_time(buffer *line, const char *flag, const char *time)
{
    if (!time)
        return;
    buffer_printf(line, "%s ", flag);
    quoted_append(line, time);
    buffer_puts(line, " ");
}

static exit_status run_find(cli_connection *self, const invocation *call)
{
    find_options chosen = {0};
    buffer line = {0};
    pt_error error;
    exit_status status;
    bool ok = invocation_read(call, find_flags, &chosen, &error);
    append_time(&line, "--since", chosen.since);
    append_time(&line, "--until", chosen.until);
    for (size_t i = 0; i < call->args.count; i++)
        buffer_printf(&line, "%s ", call->args.items[i]);
    if (!ok)
        status = report_error(STATUS_USAGE, &error);
    else if (chosen.json && chosen.csv)
        status = fail_with(STATUS_USAGE, "choose one of --json and --csv");
    else
        status = (chosen.from ? find_in_file : find_in_session)(self, buffer_text(&line), &chosen);
    buffer_free(&line);
    options_free(find_flags, &chosen);
    return status;
}

const subcommand find_command = {
    .name = "find",
    .usage = "[SUBJECT] QUERY...",
    .help = "Search the history for events, a player, or when a filter began to hold",
    .more = "SUBJECT is events, player, peers, records or removed. Without one, the names in the "
            "filter decide. Try: Mika; player Mika; 'rtt>300'; type=Chest hp=0; removed "
            "type=Chest.",
    .least = 1,
    .most = ANY_COUNT,
    .options = {find_flags, console_flags},
    .run_console = run_find};
