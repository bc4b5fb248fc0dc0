/* `peertop gateway`. */
#include "gateway/gateway.h"
#include "app/logfile.h"
#include "cli/cmd/commands.h"
#include "cli/common/game_warnings.h"
#include "cli/output/output.h"
#include "game/lang/parse_values.h"
#include "storage/local_sessions.h"

typedef struct choices {
    char *listen, *upstream, *game, *admin, *session, *state_dir, *log_file, *timeout;
    int64_t max_peers, channels, buffer_mb;
    int compression, checksum, log_level;
} choices;

#define ROW(name, kind, member) OPTION(name, kind, choices, member)

static bool check_timeout(const char *text, pt_error *error)
{
    uint64_t seconds;
    return parse_timeout(text, &seconds, error);
}

static const option gateway_flags[] = {
    {ROW("listen", OPTION_ADDRESS, listen), .meta = "HOST:PORT", .help = "where players connect"},
    {ROW("upstream", OPTION_ADDRESS, upstream), .meta = "HOST:PORT",
     .help = "the game's server, to which players are forwarded"},
    {ROW("game", OPTION_TEXT, game), .initial = "generic", .meta = "NAME|FILE",
     .help = "cube2, godot3, godot4, kh2coop, or a game profile's file"},
    {ROW("admin", OPTION_ADDRESS, admin), .initial = "127.0.0.1:7783", .meta = "HOST:PORT",
     .help = "where consoles connect"},
    {ROW("session", OPTION_TEXT, session), .initial = "gateway", .meta = "NAME",
     .check = session_name_check, .help = "the name that consoles know the session by"},
    {ROW("max-peers", OPTION_NUMBER, max_peers), .initial = "1024", .meta = "N", .least = 1,
     .most = ENET_PROTOCOL_MAXIMUM_PEER_ID, .help = "the most players to accept at once"},
    {ROW("channels", OPTION_NUMBER, channels), .meta = "N", .least = 1, .most = MAX_CHANNELS,
     .help = "how many ENet channels the server has (default from --game)"},
    {ROW("compression", OPTION_CHOICE, compression), .meta = "none|range", .choices = COMPRESSIONS,
     .help = "ignored: compression is detected automatically"},
    {ROW("checksum", OPTION_CHOICE, checksum), .meta = "none|crc32", .choices = CHECKSUMS,
     .help = "the server's checksum; needed only if the game profile sets own_link"},
    {ROW("timeout", OPTION_TEXT, timeout), .meta = "TIME", .check = check_timeout,
     .help = "close a connection that is silent this long (default from --game, or 30s)"},
    {ROW("buffer-mb", OPTION_NUMBER, buffer_mb), .initial = "8", .meta = "N", .least = 1,
     .most = 1024, .help = "MiB to queue for each player, each way; also the largest packet"},
    {ROW("state-dir", OPTION_PATH, state_dir), .meta = "PATH",
     .help = "keep the session's keys and admins in this folder"},
    {ROW("log-level", OPTION_CHOICE, log_level), .initial = "info", .meta = "LEVEL",
     .choices = LOG_LEVELS, .help = "none, fatal, error, warn, info, debug or trace"},
    {ROW("log-file", OPTION_PATH, log_file), .meta = "PATH",
     .help = "append the log to this file, not to stderr"},
    {0},
};

static bool find_addresses(const choices *chosen, gateway_config *out, pt_error *error)
{
    if (!chosen->listen || !chosen->upstream)
        return fail(error, "the gateway needs --listen HOST:PORT, where players connect, and "
                           "--upstream HOST:PORT, where the server is");
    if (!address_resolve(chosen->listen, &out->listen, error))
        return fail_in(error, "--listen: ");
    return resolver_open(out->upstream, chosen->upstream, &out->listen, error);
}

static exit_status serve(const choices *chosen, gateway_config *config, game_profile *profile)
{
    logfile log;
    pt_error error;
    /* A run that will be refused must not leave a log that the folder's owner cannot open. */
    if (chosen->state_dir && *chosen->state_dir && !local_check_owner(chosen->state_dir, &error))
        return complain(STATUS_FAILED, &error);
    if (!logfile_open(&log, chosen->log_file, (pt_log_level)chosen->log_level, &error))
        return complain(STATUS_USAGE, &error);
    log_sink sink = logfile_sink(&log);
    profile->channels = chosen->channels > 0 ? chosen->channels : profile->channels;
    if (chosen->timeout)
        parse_timeout(chosen->timeout, &profile->timeout_seconds, NULL);
    profile->checksum = chosen->checksum >= 0 ? chosen->checksum : profile->checksum;
    config->profile = profile;
    config->players = (size_t)chosen->max_peers;
    config->buffer_bytes = (size_t)chosen->buffer_mb << 20;
    config->admin = (pt_agent_config){.session = chosen->session,
                                      .admin = chosen->admin,
                                      .state_dir = chosen->state_dir,
                                      .log = sink.write,
                                      .user = sink.user};
    gateway *running = gateway_create(config, &error);
    exit_status status = running ? STATUS_DONE : complain(STATUS_FAILED, &error);
    if (running) {
        gateway_run(running);
        gateway_destroy(running);
    }
    logfile_close(&log);
    return status;
}

static exit_status run_gateway(const invocation *call)
{
    choices chosen;
    resolver upstream = {0};
    gateway_config config = {.upstream = &upstream};
    game_profile *profile = NULL;
    pt_error error;
    bool ok = options_init(gateway_flags, &chosen, &error) &&
              invocation_apply(call, gateway_flags, &chosen, &error) &&
              find_addresses(&chosen, &config, &error) &&
              (profile = game_profile_load(chosen.game, &error));
    if (ok)
        warn_of_game_profile(chosen.game);
    exit_status status = ok ? serve(&chosen, &config, profile) : complain(STATUS_USAGE, &error);
    game_profile_free(profile);
    resolver_close(&upstream);
    options_free(gateway_flags, &chosen);
    return status;
}

const subcommand gateway_command = {
    .name = "gateway",
    .usage = "",
    .help = "Stand in front of an ENet server that cannot be changed",
    .more = "Let the server listen on loopback only, or players can go round the gateway.",
    .options = {gateway_flags},
    .run = run_gateway};
