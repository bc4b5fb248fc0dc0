/* Prints --help, from the subcommand and option tables. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/common/subcommand.h"

void print_overview(void);
void print_help(const subcommand *command);

#endif
