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

#define AT(member) offsetof(choices, member)

static bool check_timeout(const char *text, pt_error *error)
{
    uint64_t seconds;
    return parse_timeout(text, &seconds, error);
}

static const option gateway_flags[] = {
    {"listen", OPTION_ADDRESS, AT(listen), NULL, "HOST:PORT", .help = "where players connect"},
    {"upstream", OPTION_ADDRESS, AT(upstream), NULL, "HOST:PORT", .help = "the game's server"},
    {"game", OPTION_TEXT, AT(game), "generic", "NAME|FILE",
     .help = "cube2, godot3, godot4, kh2coop, or a profile"},
    {"admin", OPTION_ADDRESS, AT(admin), "127.0.0.1:7783", "HOST:PORT",
     .help = "where consoles connect"},
    {"session", OPTION_TEXT, AT(session), "gateway", "NAME", "the name that consoles know it by",
     .check = session_name_check},
    {"max-peers", OPTION_NUMBER, AT(max_peers), "1024", "N", "connections to accept", .least = 1,
     .most = ENET_PROTOCOL_MAXIMUM_PEER_ID},
    {"channels", OPTION_NUMBER, AT(channels), NULL, "N",
     "the server's count (default the profile's)", .least = 1, .most = MAX_CHANNELS},
    {"compression", OPTION_CHOICE, AT(compression), NULL, "none|range",
     "not needed: it is recognised", .choices = COMPRESSIONS},
    {"checksum", OPTION_CHOICE, AT(checksum), NULL, "none|crc32",
     "the server's, for a profile's own link", .choices = CHECKSUMS},
    {"timeout", OPTION_TEXT, AT(timeout), NULL, "TIME",
     "silence to allow (default the profile's, or 30s)", .check = check_timeout},
    {"buffer-mb", OPTION_NUMBER, AT(buffer_mb), "8", "N", "what may wait for one player, each way",
     .least = 1, .most = 1024},
    {"state-dir", OPTION_PATH, AT(state_dir), NULL, "PATH",
     .help = "the session's keys and admins"},
    {"log-level", OPTION_CHOICE, AT(log_level), "info", "LEVEL",
     "none, fatal, error, warn, info, debug or trace", .choices = LOG_LEVELS},
    {"log-file", OPTION_PATH, AT(log_file), NULL, "PATH",
     .help = "append the log here, not to stderr"},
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
