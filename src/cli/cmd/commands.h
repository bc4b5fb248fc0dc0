/* The subcommands. Each is defined beside its code, and listed in commands.c. */
#ifndef CLI_CMD_COMMANDS_H
#define CLI_CMD_COMMANDS_H

#include "base/suggest.h"
#include "cli/common/subcommand.h"
#include "console/commands/actions.h"

extern const subcommand dashboard_command;
extern const subcommand demo_command;
extern const subcommand status_command;
extern const subcommand peers_command;
extern const subcommand records_command;
extern const subcommand events_command;
extern const subcommand packets_command;
extern const subcommand bans_command;
extern const subcommand admins_command;
extern const subcommand metrics_command;
extern const subcommand record_command;
extern const subcommand replay_command;
extern const subcommand discover_command;
extern const subcommand invite_command;
extern const subcommand join_command;
extern const subcommand check_command;
extern const subcommand relay_command;
extern const subcommand gateway_command;
extern const subcommand decode_command;
extern const subcommand bot_command;
subcommand action_command(const action *row);

/* The named subcommands, in the order of --help. False past the last. */
bool command_at(size_t position, subcommand *out);
bool command_named(const char *name, subcommand *out);
void suggest_commands(suggestion *hint);

#endif
