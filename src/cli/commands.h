/* The subcommands that have files of their own. main.c lists them in the order of --help. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/subcommand.h"

extern const subcommand dashboard_command;
extern const subcommand demo_command;
extern const subcommand status_command;
extern const subcommand peers_command;
extern const subcommand records_command;
extern const subcommand events_command;
extern const subcommand check_command;
extern const subcommand relay_command;
extern const subcommand bot_command;

#endif
