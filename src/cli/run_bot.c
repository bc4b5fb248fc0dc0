/* `peertop bot`: runs bots against a relay, and prints what happens to them. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/must.h"
#include "base/parse.h"
#include "base/stop.h"
#include "bot/troop.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "link/wait.h"
#include "relay/game.h"

typedef struct bot_run {
    char *connect;
    char *name;
    int64_t count;
    double seconds;
    bool json;
} bot_run;

#define ROW(member, of_kind) .name = #member, .kind = (of_kind), .offset = offsetof(bot_run, member)

static const option run_options[] = {
    {ROW(connect, OPTION_ADDRESS), .meta = "HOST:PORT", .help = "The relay's address for players"},
    {ROW(name, OPTION_TEXT), .initial = "bot", .meta = "NAME",
     .help = "The bot's name; several are NAME-1, NAME-2 and so on"},
    {ROW(count, OPTION_NUMBER), .initial = "1", .meta = "N", .least = 1, .most = PT_MAX_PLAYERS,
     .help = "How many bots to run; with --slot, they take that slot and the next"},
    {ROW(seconds, OPTION_REAL), .meta = "N", .least = 0.001, .most = 1e9,
     .help = "Leave after this long"},
    {ROW(json, OPTION_SWITCH), .help = "Print one JSON object a line"},
    {0},
};

/* The game's settings are switches and enums. */
static const char *setting_word(const bot_news *news, char word[PT_MAX_NAME + 1])
{
    if (news->value.kind == PT_BOOL)
        return news->value.as.flag ? "on" : "off";
    list_item(news->setting->choices, news->value.as.integer, word, PT_MAX_NAME + 1);
    return word;
}

static json_t *news_json(const bot_news *news)
{
    char word[PT_MAX_NAME + 1];
    switch (news->kind) {
    case BOT_ADMITTED:
        return json_pack("{s:s, s:s, s:I, s:i}", "bot", news->name, "event", "admitted", "id",
                         (json_int_t)news->id, "slot", news->slot);
    case BOT_SETTING:
        return json_pack("{s:s, s:s, s:s, s:o}", "bot", news->name, "event", "setting", "key",
                         news->setting->name, "value",
                         news->value.kind == PT_BOOL ? json_boolean(news->value.as.flag)
                                                     : json_string(setting_word(news, word)));
    case BOT_RESYNCED:
        return json_pack("{s:s, s:s}", "bot", news->name, "event", "resynced");
    default:
        return json_pack("{s:s, s:s, s:s, s:s}", "bot", news->name, "event", "closed", "reason",
                         pt_reason_name(news->reason), "text", news->text);
    }
}

static void print_news(const bot_news *news)
{
    char word[PT_MAX_NAME + 1];
    buffer line = {0};
    buffer_printf(&line, "%s: ", news->name);
    if (news->kind == BOT_ADMITTED)
        buffer_printf(&line, "admitted as peer %" PRIu64 " in slot %d%s", news->id, news->slot,
                      news->slot == PT_HOST_SLOT ? ", the host" : "");
    else if (news->kind == BOT_SETTING)
        buffer_printf(&line, "%s is %s", news->setting->name, setting_word(news, word));
    else if (news->kind == BOT_RESYNCED)
        buffer_puts(&line, "resynced");
    else
        buffer_printf(&line, "closed (%s): %s", pt_reason_name(news->reason), news->text);
    print_line(buffer_text(&line));
    fflush(stdout);
    buffer_free(&line);
}

static void on_news(void *user, const bot_news *news)
{
    const bot_run *run = user;
    if (run->json)
        print_json(news_json(news));
    else
        print_news(news);
}

static bool start_bots(troop *bots, bot_run *run, bot_config config, const pt_schema *schema,
                       pt_error *error)
{
    bot_plan plan = {
        .config = &config, .schema = schema, .address = run->connect, .tell = on_news, .user = run};
    for (size_t i = 0; i < bots->count; i++) {
        char *name = must(bots->count == 1 ? text_format("%s", run->name)
                                           : text_format("%s-%zu", run->name, i + 1));
        plan.name = name;
        bots->bots[i] = bot_start(&plan, error);
        free(name);
        if (!bots->bots[i])
            return false;
        config.slot += config.slot >= 0;
    }
    return true;
}

static void play(troop *bots, double seconds)
{
    uint64_t end_ms = seconds < 0 ? UINT64_MAX : pt_now_ms() + (uint64_t)(seconds * 1000);
    while (!stop_requested() && pt_now_ms() < end_ms &&
           troop_count_in(bots, PT_PLAYER_CLOSED) < bots->count) {
        uint64_t rest_ms = troop_update(bots, pt_now_ms());
        pt_socket sockets[TROOP_MAX_SOCKETS];
        wait_for_sockets(sockets, troop_sockets(bots, sockets), rest_ms);
    }
}

static exit_status judge(const troop *bots, const bot_run *run)
{
    exit_status status = STATUS_DONE;
    for (size_t i = 0; i < bots->count; i++)
        status = MAX(status, bot_status(bots->bots[i]));
    if (!stop_requested() && troop_count_in(bots, PT_PLAYER_CONNECTING) == bots->count)
        status = STATUS_UNREACHABLE;
    if (status == STATUS_UNREACHABLE)
        notify("cannot reach a relay at %s; check that it is running, and that this is its --port",
               run->connect);
    else if (status == STATUS_FAILED)
        notify("the relay at %s refused %s", run->connect, bots->count > 1 ? "a bot" : "the bot");
    return status;
}

static exit_status run_troop(bot_run *run, const bot_config *config)
{
    pt_error error;
    troop bots = troop_create((size_t)run->count);
    pt_schema *schema = must(game_schema(NULL));
    exit_status status;
    stop_on_signals();
    if (start_bots(&bots, run, *config, schema, &error)) {
        play(&bots, run->seconds);
        status = judge(&bots, run);
        troop_leave(&bots);
    } else {
        status = complain(bots.bots[0] ? STATUS_FAILED : STATUS_UNREACHABLE, &error);
    }
    troop_destroy(&bots);
    pt_schema_destroy(schema);
    return status;
}

static bool read_flags(const invocation *call, bot_run *run, bot_config *config, pt_error *error)
{
    return options_init(run_options, run, error) && options_init(bot_options, config, error) &&
           invocation_apply(call, run_options, run, error) &&
           invocation_apply(call, bot_options, config, error) &&
           (run->connect ||
            fail(error, "say where the relay is with --connect HOST:PORT, such as 127.0.0.1:7782"));
}

static exit_status run_bot(const invocation *call)
{
    bot_run run = {0};
    bot_config config = {0};
    pt_error error;
    exit_status status = read_flags(call, &run, &config, &error) ? run_troop(&run, &config)
                                                                 : complain(STATUS_USAGE, &error);
    options_free(run_options, &run);
    options_free(bot_options, &config);
    return status;
}

const subcommand bot_command = {
    .name = "bot",
    .usage = "--connect HOST:PORT",
    .help = "Join a relay as one or more players who move and fight",
    .more = "Each bot has its own socket and its own copy of the world. The one in slot 0 is the "
            "host: it keeps the enemies alive and changes room.",
    .options = {run_options, bot_options},
    .run = run_bot,
};
