#include "bot/config.h"

#include "coop/game.h"

#define ROW(flag, member, of_kind)                                                                 \
    .name = (flag), .kind = (of_kind), .offset = offsetof(bot_config, member)

enum { DAY_SECONDS = 86400 };

const option bot_options[] = {
    {ROW("transport", transport, OPTION_CHOICE), .initial = "udp", .meta = "udp|tcp|ws",
     .choices = BOT_TRANSPORTS, .flag_only = true, .help = "How to reach the relay"},
    {ROW("slot", slot, OPTION_NUMBER), .meta = "N", .most = PT_MAX_PLAYERS - 1,
     .help = "Ask for this slot, not the lowest free one; 0 is the host"},
    {ROW("rate", rate, OPTION_NUMBER), .initial = "20", .meta = "HZ", .least = 1, .most = 240,
     .help = "Moves a second"},
    {ROW("streams", streams, OPTION_SWITCH), .initial = "on",
     .help = "Use requests, inputs and snapshots too; off by default for over 64 bots"},
    {ROW("build", build, OPTION_TEXT), .initial = "dev", .meta = "LABEL", .check = coop_label_check,
     .help = "The build to claim"},
    {ROW("content", content, OPTION_TEXT), .initial = "none", .meta = "LABEL",
     .check = coop_label_check, .help = "The content to claim"},
    {ROW("mod", mod, OPTION_TEXT), .initial = "none", .meta = "LABEL", .check = coop_label_check,
     .help = "The mod to claim"},
    {ROW("mods", mods, OPTION_LIST), .meta = "A:B,C:D", .check = pt_session_check_id,
     .help = "The author:name ids of the mods to claim"},
    {ROW("records", records, OPTION_NUMBER), .initial = "8", .meta = "N", .most = 500000,
     .help = "As the host, keep this many enemies alive"},
    {ROW("room-seconds", room_seconds, OPTION_REAL), .initial = "30", .meta = "N",
     .most = DAY_SECONDS, .help = "As the host, change room this often; 0 is never"},
    {ROW("drift-after", drift_after, OPTION_REAL), .meta = "SECONDS", .most = DAY_SECONDS,
     .help = "Corrupt one field of the bot's own copy, once, as a buggy game would"},
    {ROW("latency", latency, OPTION_NUMBER), .initial = "0", .meta = "MS", .most = 10000,
     .help = "Add this to the round trip"},
    {ROW("jitter", jitter, OPTION_NUMBER), .initial = "0", .meta = "MS", .most = 10000,
     .help = "Add up to this much more, at random"},
    {ROW("loss", loss, OPTION_REAL), .initial = "0", .meta = "PERCENT", .most = 100,
     .help = "Lose this share of round trips"},
    {0},
};
