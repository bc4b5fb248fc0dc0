/* Prints the man pages and the shells' completions, from the tables that drive the program. */
#ifndef DESCRIBE_H
#define DESCRIBE_H

#include "cli/cmd/commands.h"

/* The flags of a command, one after another. NULL past the last. */
const option *flag_at(const subcommand *command, size_t position);

void print_bash(void);
void print_zsh(void);
void print_fish(void);
void print_program_page(void);
void print_ini_page(void);

#endif
