#include "relay/config.h"

#include "base/logfile.h"
#include "link/address.h"
#include "relay/game.h"
#include "wire/local.h"

#define ROW(flag, member, of_kind)                                                                 \
    .name = (flag), .kind = (of_kind), .offset = offsetof(relay_config, member)

static bool check_ip(const char *text, pt_error *error)
{
    ENetAddress address;
    return enet_address_set_host_ip(&address, text) == 0 ||
           fail(error, "\"%s\" is not an IPv4 address, such as 127.0.0.1", text);
}

const option relay_options[] = {
    {ROW("bind", bind, OPTION_TEXT), .initial = "0.0.0.0", .meta = "IP", .check = check_ip,
     .help = "The interface that players connect to; 0.0.0.0 is all of them"},
    {ROW("port", port, OPTION_NUMBER), .initial = "7782", .meta = "PORT", .most = UINT16_MAX,
     .help = "The UDP port for players; 0 is any free one"},
    {ROW("admin", admin, OPTION_ADDRESS), .initial = "127.0.0.1:7783", .meta = "HOST:PORT",
     .help = "Where consoles connect; port 0 is any free one"},
    {ROW("session", session, OPTION_TEXT), .initial = "local-test", .meta = "NAME",
     .check = session_name_check, .help = "The name that consoles know the session by"},
    {ROW("build", build, OPTION_TEXT), .initial = "dev", .meta = "LABEL", .check = game_label_check,
     .help = "The build that players must have"},
    {ROW("content", content, OPTION_TEXT), .initial = "none", .meta = "LABEL",
     .check = game_label_check, .help = "The content that players must have"},
    {ROW("mod", mod, OPTION_TEXT), .initial = "none", .meta = "LABEL", .check = game_label_check,
     .help = "The mod that players must have"},
    {ROW("max-peers", max_peers, OPTION_NUMBER), .initial = "3", .meta = "N", .least = 1,
     .most = PT_MAX_PLAYERS, .help = "How many players fit, the host included"},
    {ROW("heartbeat-timeout-ms", heartbeat_timeout_ms, OPTION_NUMBER), .initial = "5000",
     .meta = "MS", .least = 100, .most = 3600000, .help = "Drop a player who is silent this long"},
    {ROW("pending-timeout-ms", pending_timeout_ms, OPTION_NUMBER), .initial = "2000", .meta = "MS",
     .least = 100, .most = 3600000,
     .help = "Drop a connection that takes this long to introduce itself"},
    {ROW("state-dir", state_dir, OPTION_PATH), .meta = "PATH",
     .help = "Keep the keys and admins here, not in the user's state folder"},
    {ROW("log-level", log_level, OPTION_CHOICE), .initial = "info", .meta = "LEVEL",
     .choices = LOG_LEVELS, .help = "How much to log"},
    {ROW("log-file", log_file, OPTION_PATH), .meta = "PATH",
     .help = "Append the log to this file, not to stderr"},
    {0},
};
