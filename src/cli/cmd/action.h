/* Makes a subcommand from a row of the console's table of actions, such as `kick`. */
#ifndef CLI_CMD_ACTION_H
#define CLI_CMD_ACTION_H

#include "cli/common/subcommand.h"
#include "console/commands/actions.h"

#define PEER_HELP "PEER is id:7, name:Mika, or a bare id or whole name that matches only one peer."

subcommand action_command(const action *row);

#endif
