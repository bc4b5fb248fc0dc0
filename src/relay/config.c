#include "relay/config.h"

#include <stdlib.h>

#include "app/logfile.h"
#include "coop/host_token.h"
#include "net/address.h"
#include "storage/local_sessions.h"

#define ROW(flag, member, of_kind)                                                                 \
    .name = (flag), .kind = (of_kind), .offset = offsetof(relay_config, member)

enum { RELAY_SECTION, MOD_SECTION };

static bool check_ip(const char *text, pt_error *error)
{
    if (!address_parse_ip(text, ADDRESS_PLAIN, &(socket_address){0}))
        return fail(error, "\"%s\" is not an IPv4 address, such as 127.0.0.1", text);
    return true;
}

static bool check_any_ip(const char *text, pt_error *error)
{
    if (!address_parse_ip(text, ADDRESS_IPV6, &(socket_address){0}))
        return fail(error, "\"%s\" is not an IP address, such as 127.0.0.1 or ::1", text);
    return true;
}

const option relay_options[] = {
    {ROW("config", file, OPTION_PATH), .letter = 'c', .meta = "FILE", .flag_only = true,
     .help = "Read the settings from this file; flags beat it"},
    {ROW("bind", bind, OPTION_TEXT), .initial = "0.0.0.0", .meta = "IP", .check = check_ip,
     .help = "The interface that players connect to; 0.0.0.0 is all of them"},
    {ROW("port", port, OPTION_NUMBER), .initial = "7782", .meta = "PORT", .most = UINT16_MAX,
     .help = "The UDP port for players; 0 is any free one"},
    {ROW("tcp-port", tcp_port, OPTION_NUMBER), .meta = "PORT", .most = UINT16_MAX,
     .help = "Also take players over TCP"},
    {ROW("ws-port", ws_port, OPTION_NUMBER), .meta = "PORT", .most = UINT16_MAX,
     .help = "Also take players over WebSocket"},
    {ROW("stream-bind", stream_bind, OPTION_TEXT), .meta = "IP", .check = check_any_ip,
     .help =
         "The interface for those two, if not --bind; may be IPv6, and :: is all of both kinds"},
    {ROW("advertise", advertise, OPTION_SWITCH), .initial = "off",
     .help = "Answer searches of the LAN, such as peertop discover"},
    {ROW("discovery-port", discovery_port, OPTION_NUMBER), .initial = "7784", .meta = "PORT",
     .least = 1, .most = UINT16_MAX, .help = "The UDP port for those; sessions can share it"},
    {ROW("admin", admin, OPTION_ADDRESS), .initial = "127.0.0.1:7783", .meta = "HOST:PORT",
     .help = "Where consoles connect; port 0 is any free one"},
    {ROW("session", session, OPTION_TEXT), .initial = "local-test", .meta = "NAME",
     .check = session_name_check, .help = "The name that consoles know the session by"},
    {ROW("build", build, OPTION_TEXT), .initial = "dev", .meta = "LABEL", .check = coop_label_check,
     .help = "The build that players must have"},
    {ROW("content", content, OPTION_TEXT), .initial = "none", .meta = "LABEL",
     .check = coop_label_check, .help = "The content that players must have"},
    {ROW("mod", mod, OPTION_TEXT), .initial = "none", .meta = "LABEL", .check = coop_label_check,
     .help = "The mod that players must have"},
    {ROW("mods", mods.needed, OPTION_LIST), .meta = "A:B,C:D", .check = pt_session_check_id,
     .help = "The author:name ids that players must have; by default, all that the file declares"},
    {ROW("map", mods.map, OPTION_TEXT), .meta = "A:B", .check = pt_session_check_id,
     .help = "The map that joiners are told to load"},
    {ROW("gamemode", mods.gamemode, OPTION_TEXT), .meta = "A:B", .check = pt_session_check_id,
     .help = "The gamemode that joiners are told to load"},
    {ROW("max-peers", max_peers, OPTION_NUMBER), .initial = "3", .meta = "N", .least = 1,
     .most = PT_MAX_PLAYERS, .help = "How many players fit, the host included"},
    {ROW("parties-above", parties_above, OPTION_NUMBER), .initial = "32", .meta = "N",
     .most = PT_MAX_PLAYERS, .help = "With more players than this, each observes only its party"},
    {ROW("party-size", party_size, OPTION_NUMBER), .initial = "4", .meta = "N", .least = 1,
     .most = PT_MAX_PLAYERS, .help = "The slots in a party"},
    {ROW("crowd-rate", crowd_rate, OPTION_NUMBER), .initial = "10", .meta = "HZ", .least = 1,
     .most = 60, .help = "Updates a second for each player, once there are hundreds"},
    {ROW("heartbeat-timeout-ms", heartbeat_timeout_ms, OPTION_NUMBER), .initial = "5000",
     .meta = "MS", .least = 100, .most = 3600000, .help = "Drop a player who is silent this long"},
    {ROW("pending-timeout-ms", pending_timeout_ms, OPTION_NUMBER), .initial = "2000", .meta = "MS",
     .least = 100, .most = 3600000,
     .help = "Drop a connection that takes this long to be admitted"},
    {ROW("host-token-file", host_token_file, OPTION_PATH), .meta = "PATH",
     .help = "Holds the secret that lets a player on another machine be the host"},
    {ROW("logins", logins, OPTION_SWITCH), .initial = "off",
     .help = "Require a name and a secret; the first login claims a name"},
    {ROW("schema", schema, OPTION_PATH), .meta = "FILE",
     .help = "Take the record types and settings from this file, not the built-in one"},
    {ROW("simulate", simulate, OPTION_SWITCH), .initial = "off",
     .help = "Run a synthetic world, which needs no host"},
    {ROW("auto-resync", auto_resync, OPTION_SWITCH), .initial = "off",
     .help = "Resync a player as soon as its copy is found to have diverged"},
    {ROW("desync-dir", desync_dir, OPTION_PATH), .meta = "PATH",
     .help = "Write desync reports here, not in the session's state folder"},
    {ROW("state-dir", state_dir, OPTION_PATH), .meta = "PATH",
     .help = "Keep the keys and admins here, not in the user's state folder"},
    {ROW("log-level", log_level, OPTION_CHOICE), .initial = "info", .meta = "LEVEL",
     .choices = LOG_LEVELS, .help = "How much to log"},
    {ROW("log-file", log_file, OPTION_PATH), .meta = "PATH",
     .help = "Append the log to this file, not to stderr"},
    {0},
};

bool relay_config_init(relay_config *config, pt_error *error)
{
    *config = (relay_config){0};
    return options_init(relay_options, config, error);
}

static bool read_section(relay_config *config, const ini_section *section, pt_error *error)
{
    int kind = ini_section_kind(section, "relay,mod AUTHOR:NAME", error);
    if (kind == MOD_SECTION)
        return mod_catalog_declare(&config->mods, section, error);
    return kind == RELAY_SECTION && options_read(relay_options, config, section, error);
}

bool relay_config_read(relay_config *config, const ini_file *file, pt_error *error)
{
    for (size_t i = 0; i < file->count; i++)
        if (!read_section(config, &file->sections[i], error))
            return false;
    return true;
}

bool relay_config_resolve(relay_config *config, pt_error *error)
{
    if (!mod_catalog_resolve(&config->mods, error) ||
        !coop_open(&config->game, config->schema, error))
        return false;
    if (config->simulate && config->game.types[GAME_ENEMY] < 0)
        return fail(error, "--simulate makes enemies, and %s has no type named Enemy",
                    config->schema);
    return host_token_read(config->host_token_file, &config->host_token, error);
}

void relay_config_free(relay_config *config)
{
    options_free(relay_options, config);
    mod_catalog_free(&config->mods);
    coop_close(&config->game);
    free(config->host_token);
}

/* The files that it names are left alone: they may be on the machine that will run it. */
bool relay_config_check(const ini_file *file, buffer *canonical, pt_error *error)
{
    relay_config config;
    bool ok = relay_config_init(&config, error) && relay_config_read(&config, file, error) &&
              (mod_catalog_resolve(&config.mods, error) || fail_in(error, "%s: ", file->path));
    if (ok) {
        buffer_puts(canonical, "[relay]\n");
        options_write(relay_options, &config, canonical);
        mod_catalog_write(&config.mods, canonical);
    }
    relay_config_free(&config);
    return ok;
}
