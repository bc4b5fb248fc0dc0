#include "relay/config.h"

#include <stdlib.h>

#include "app/logfile.h"
#include "coop/host_token.h"
#include "net/address.h"
#include "net/websocket/websocket.h"
#include "storage/local_sessions.h"

#define ROW(name, member, kind) OPTION(name, kind, relay_config, member)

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
     .help = "read the settings from this file; flags override it"},
    {ROW("bind", bind, OPTION_TEXT), .initial = "0.0.0.0", .meta = "IP", .check = check_ip,
     .help = "the interface that players connect to; 0.0.0.0 is all of them"},
    {ROW("port", port, OPTION_NUMBER), .initial = "7782", .meta = "PORT", .most = UINT16_MAX,
     .help = "the UDP port for players; 0 is any free one"},
    {ROW("tcp-port", tcp_port, OPTION_NUMBER), .meta = "PORT", .most = UINT16_MAX,
     .help = "also accept players over TCP on this port"},
    {ROW("ws-port", ws_port, OPTION_NUMBER), .meta = "PORT", .most = UINT16_MAX,
     .help = "also accept players over WebSocket on this port"},
    {ROW("stream-bind", stream_bind, OPTION_TEXT), .meta = "IP", .check = check_any_ip,
     .help = "the interface for TCP and WebSocket, if not --bind; :: is all IPv4 and IPv6"},
    {ROW("advertise", advertise, OPTION_SWITCH), .initial = "off",
     .help = "answer searches of the LAN, such as peertop discover"},
    {ROW("discovery-port", discovery_port, OPTION_NUMBER), .initial = "7784", .meta = "PORT",
     .least = 1, .most = UINT16_MAX, .help = "the UDP port for --advertise; sessions can share it"},
    {ROW("admin", admin, OPTION_ADDRESS), .initial = "127.0.0.1:7783", .meta = "HOST:PORT",
     .help = "where consoles connect; port 0 is any free one"},
    {ROW("session", session, OPTION_TEXT), .initial = "local-test", .meta = "NAME",
     .check = session_name_check, .help = "the name that consoles know the session by"},
    {ROW("build", build, OPTION_TEXT), .initial = "dev", .meta = "LABEL", .check = coop_label_check,
     .help = "the build that players must have"},
    {ROW("content", content, OPTION_TEXT), .initial = "none", .meta = "LABEL",
     .check = coop_label_check, .help = "the content that players must have"},
    {ROW("mod", mod, OPTION_TEXT), .initial = "none", .meta = "LABEL", .check = coop_label_check,
     .help = "the mod that players must have"},
    {ROW("mods", mods.needed, OPTION_LIST), .meta = "AUTHOR:NAME,...", .check = pt_session_check_id,
     .help = "the mods that players must have; by default, all in the config file"},
    {ROW("map", mods.map, OPTION_TEXT), .meta = "AUTHOR:NAME", .check = pt_session_check_id,
     .help = "the map that joining players are told to load"},
    {ROW("gamemode", mods.gamemode, OPTION_TEXT), .meta = "AUTHOR:NAME",
     .check = pt_session_check_id, .help = "the gamemode that joining players are told to load"},
    {ROW("max-peers", max_peers, OPTION_NUMBER), .initial = "3", .meta = "N", .least = 1,
     .most = PT_MAX_PLAYERS, .help = "the most players, including the host"},
    {ROW("parties-above", parties_above, OPTION_NUMBER), .initial = "32", .meta = "N",
     .most = PT_MAX_PLAYERS, .help = "with more players than this, each sees only its own party"},
    {ROW("party-size", party_size, OPTION_NUMBER), .initial = "4", .meta = "N", .least = 1,
     .most = PT_MAX_PLAYERS, .help = "how many slots make a party"},
    {ROW("crowd-rate", crowd_rate, OPTION_NUMBER), .initial = "10", .meta = "HZ", .least = 1,
     .most = 60, .help = "the fewest updates a second for each player, with over 64 players"},
    {ROW("heartbeat-timeout-ms", heartbeat_timeout_ms, OPTION_NUMBER), .initial = "5000",
     .meta = "MS", .least = 100, .most = 3600000, .help = "drop a player who is silent this long"},
    {ROW("pending-timeout-ms", pending_timeout_ms, OPTION_NUMBER), .initial = "2000", .meta = "MS",
     .least = 100, .most = 3600000, .help = "drop a connection that takes this long to join"},
    {ROW("host-token-file", host_token_file, OPTION_PATH), .meta = "PATH",
     .help = "a file with the secret that lets a remote player be the host"},
    {ROW("logins", logins, OPTION_SWITCH), .initial = "off",
     .help = "require a name and a secret; the first login claims a name"},
    {ROW("schema", schema, OPTION_PATH), .meta = "FILE",
     .help = "take the record types and settings from this file, not the built-in one"},
    {ROW("simulate", simulate, OPTION_SWITCH), .initial = "off",
     .help = "simulate enemies and rooms, so that no host is needed"},
    {ROW("auto-resync", auto_resync, OPTION_SWITCH), .initial = "off",
     .help = "resync a player as soon as a desync is detected"},
    {ROW("desync-dir", desync_dir, OPTION_PATH), .meta = "PATH",
     .help = "write desync reports here, not in the session's state folder"},
    {ROW("state-dir", state_dir, OPTION_PATH), .meta = "PATH",
     .help = "keep the keys and admins here, not in the user's state folder"},
    {ROW("log-level", log_level, OPTION_CHOICE), .initial = "info", .meta = "LEVEL",
     .choices = LOG_LEVELS, .help = "none, fatal, error, warn, info, debug or trace"},
    {ROW("log-file", log_file, OPTION_PATH), .meta = "PATH",
     .help = "append the log to this file, not to stderr"},
    {0},
};

bool relay_config_init(relay_config *config, pt_error *error)
{
    *config = (relay_config){0};
    return options_init(relay_options, config, error);
}

bool relay_config_read(relay_config *config, const ini_file *file, pt_error *error)
{
    for (size_t i = 0; i < file->count; i++) {
        const ini_section *section = &file->sections[i];
        int kind = ini_section_kind(section, "relay,mod AUTHOR:NAME", error);
        if (kind < 0)
            return false;
        if (!(kind == MOD_SECTION ? mod_catalog_declare(&config->mods, section, error)
                                  : options_read(relay_options, config, section, error)))
            return false;
    }
    return true;
}

bool relay_config_resolve(relay_config *config, pt_error *error)
{
    if (config->ws_port >= 0 && !websocket_framing(error))
        return fail_in(error, "--ws-port: ");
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

/* The files that the config names are not read: they may exist only on the machine that will run
 * it. */
bool relay_config_check(const ini_file *file, buffer *canonical, pt_error *error)
{
    relay_config config;
    bool ok = relay_config_init(&config, error);
    if (ok)
        ok = relay_config_read(&config, file, error);
    if (ok && !mod_catalog_resolve(&config.mods, error))
        ok = fail_in(error, "%s: ", file->path);
    if (ok) {
        buffer_puts(canonical, "[relay]\n");
        options_write(relay_options, &config, canonical);
        mod_catalog_write(&config.mods, canonical);
    }
    relay_config_free(&config);
    return ok;
}
