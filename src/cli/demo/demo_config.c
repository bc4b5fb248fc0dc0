#include "cli/demo/demo_config.h"

#include <inttypes.h>
#include <stdlib.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "base/rng.h"
#include "bot/bot_group.h"
#include "net/websocket/websocket.h"
#include "os/socket.h"
#include "peertop/session.h"
#include "storage/local_sessions.h"

enum { DEMO_SECTION, BOT_SECTION };
enum { MOST_BOT_KEYS = 32, OWN_DESCRIPTORS = 64, CROWD_RATE = 5, MOST_ENEMIES = 200 };

const option demo_flag_options[] = {
    {OPTION("bots", OPTION_NUMBER, demo_flags, bots), .meta = "N", .least = 1,
     .most = DEMO_MOST_BOTS, .help = "run this many bots, not five and their visitors"},
    {OPTION("transport", OPTION_CHOICE, demo_flags, transport), .initial = "udp",
     .meta = "udp|tcp|ws", .choices = BOT_TRANSPORTS,
     .help = "how the bots connect; only UDP links are made slow or lossy"},
    {0},
};

static const option demo_options[] = {
    {OPTION("session", OPTION_TEXT, demo_config, session), .initial = "demo",
     .check = session_name_check},
    {OPTION("max-peers", OPTION_NUMBER, demo_config, max_peers), .initial = "8", .least = 1,
     .most = PT_MAX_PLAYERS},
    {OPTION("return-seconds", OPTION_REAL, demo_config, return_seconds), .initial = "10",
     .most = 86400},
    {0},
};

static const option visit_options[] = {
    {OPTION("join-after", OPTION_REAL, demo_bot, join_after), .most = 86400},
    {OPTION("stay-seconds", OPTION_REAL, demo_bot, stay_seconds), .most = 86400},
    {OPTION("vanish", OPTION_SWITCH, demo_bot, vanish), .initial = "off"},
    {0},
};

/* The keys of a [bot NAME] section: a bot's flags, then those of its visits. */
static const option *bot_keys(option out[MOST_BOT_KEYS])
{
    size_t count = 0;
    for (const option *row = bot_options; row->name; row++)
        out[count++] = *row;
    for (size_t i = 0; i < COUNT(visit_options); i++)
        out[count++] = visit_options[i];
    return out;
}

/* Takes ownership of the name. */
static demo_bot *add_bot(demo_config *config, char *name, pt_error *error)
{
    option keys[MOST_BOT_KEYS];
    demo_bot *added = PUSH(config->bots, config->bot_count);
    *added = (demo_bot){.name = name};
    return options_init(bot_keys(keys), added, error) ? added : NULL;
}

static void free_bot(demo_bot *who)
{
    options_free(bot_options, &who->config);
    free(who->name);
}

static bool read_section(const ini_section *section, demo_config *out, pt_error *error)
{
    int kind = ini_section_kind(section, "demo,bot NAME", error);
    if (kind < 0)
        return false;
    if (kind == DEMO_SECTION)
        return options_read(demo_options, out, section, error);
    option keys[MOST_BOT_KEYS];
    demo_bot *added = add_bot(out, xstrdup(section->name), error);
    return added && options_read(bot_keys(keys), added, section, error);
}

bool demo_config_read(const ini_file *file, demo_config *out, pt_error *error)
{
    *out = (demo_config){0};
    bool ok = options_init(demo_options, out, error);
    for (size_t i = 0; ok && i < file->count; i++)
        ok = read_section(&file->sections[i], out, error);
    if (ok && out->bot_count == 0)
        return fail(error, "%s: the demo needs at least one [bot NAME] section", file->path);
    if (ok && out->bot_count > (size_t)out->max_peers)
        return fail(error, "%s: there are %zu bots, so max_peers in [demo] must be at least that",
                    file->path, out->bot_count);
    return ok;
}

static bool is_udp(const demo_flags *flags)
{
    return flags->transport == list_find(BOT_TRANSPORTS, "udp");
}

bool demo_flags_check(const demo_flags *flags, pt_error *error)
{
    if (flags->transport == list_find(BOT_TRANSPORTS, "ws") && !websocket_framing(error))
        return fail_in(error, "--transport ws: ");
    /* Over TCP, a bot has a socket and a poller, and the relay has a socket for it. */
    size_t needed = (size_t)MAX(flags->bots, 0) * (is_udp(flags) ? 1 : 3) + OWN_DESCRIPTORS;
    socket_raise_limit();
    if (flags->bots > 0 && needed > socket_limit())
        return fail(error,
                    "the limit on open files is too low for --bots %" PRId64
                    "; raise it to %zu (ulimit -n), or run fewer",
                    flags->bots, needed + RESERVED_DESCRIPTORS);
    return true;
}

/* Keeps the first of the file's bots that join at the start, and makes up the rest. */
static bool set_bot_count(demo_config *config, size_t wanted, pt_error *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < config->bot_count; i++) {
        if (kept < wanted && config->bots[i].join_after < 0)
            config->bots[kept++] = config->bots[i];
        else
            free_bot(&config->bots[i]);
    }
    config->bot_count = kept;
    for (rng random = {0}; config->bot_count < wanted;) {
        demo_bot *added = add_bot(config, xformat("bot-%zu", config->bot_count + 1), error);
        if (!added)
            return false;
        added->config.slot = (int64_t)config->bot_count - 1;
        if (bot_group_is_crowd(wanted)) { /* a delayed bot must be updated far more often */
            added->config.rate = CROWD_RATE;
            added->config.streams = false;
        } else {
            added->config.latency = 10 + rng_below(&random, 90);
            added->config.jitter = rng_below(&random, 15);
        }
    }
    config->max_peers = MAX(config->max_peers, (int64_t)wanted);
    bot_config *host = &config->bots[0].config;
    host->records = MAX(host->records, MIN(2 * (int64_t)wanted, MOST_ENEMIES));
    return true;
}

bool demo_config_apply(demo_config *config, const demo_flags *flags, pt_error *error)
{
    if (flags->bots > 0 && !set_bot_count(config, (size_t)flags->bots, error))
        return false;
    for (size_t i = 0; i < config->bot_count; i++) {
        bot_config *each = &config->bots[i].config;
        each->transport = flags->transport;
        if (!is_udp(flags)) { /* only a UDP link can be degraded */
            each->latency = each->jitter = 0;
            each->loss = 0;
        }
    }
    return true;
}

void demo_config_free(demo_config *config)
{
    for (size_t i = 0; i < config->bot_count; i++)
        free_bot(&config->bots[i]);
    free(config->bots);
    options_free(demo_options, config);
}

bool demo_config_check(const ini_file *file, buffer *canonical, pt_error *error)
{
    demo_config config;
    option keys[MOST_BOT_KEYS];
    bool ok = demo_config_read(file, &config, error);
    if (ok) {
        buffer_puts(canonical, "[demo]\n");
        options_write(demo_options, &config, canonical);
        for (size_t i = 0; i < config.bot_count; i++) {
            buffer_printf(canonical, "\n[bot %s]\n", config.bots[i].name);
            options_write(bot_keys(keys), &config.bots[i], canonical);
        }
    }
    demo_config_free(&config);
    return ok;
}
