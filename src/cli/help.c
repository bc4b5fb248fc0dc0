#include "cli/help.h"

#include <stdio.h>

#include "cli/cmd/commands.h"

enum { HELP_COLUMN = 30 };

static void print_item(buffer *left, const char *help)
{
    if (left->size >= HELP_COLUMN)
        printf("  %s\n  %*s%s", buffer_text(left), HELP_COLUMN, "", help);
    else
        printf("  %-*s%s", HELP_COLUMN, buffer_text(left), help);
    buffer_free(left);
}

static void print_flags(const subcommand *command)
{
    const option *row;
    for (size_t i = 0; (row = flag_at(command, i)); i++) {
        buffer left = {0};
        if (row->letter)
            buffer_printf(&left, "-%c, ", row->letter);
        buffer_printf(&left, "--%s%s%s", row->name, row->meta ? " " : "",
                      row->meta ? row->meta : "");
        print_item(&left, row->help ? row->help : "");
        if (row->initial && *row->initial && row->kind != OPTION_SWITCH)
            printf(" (default %s)", row->initial);
        if (row->environment)
            printf(" [$%s]", row->environment);
        putchar('\n');
    }
}

void print_help(const subcommand *command)
{
    printf("Usage: peertop %s%s%s%s\n\n%s.\n", command->name, command->options[0] ? " [FLAGS]" : "",
           *command->usage ? " " : "", command->usage, command->help);
    if (command->more)
        printf("%s\n", command->more);
    if (command->options[0])
        puts("\nFlags:");
    print_flags(command);
}

void print_overview(void)
{
    puts("peertop: a live dashboard and admin console for multiplayer game sessions\n\n"
         "Usage: peertop [NAME|HOST:PORT]   open the dashboard\n"
         "       peertop COMMAND [FLAGS]    see \"peertop COMMAND --help\"\n\n"
         "Commands:");
    subcommand command;
    for (size_t i = 0; command_at(i, &command); i++) {
        buffer left = {0};
        buffer_printf(&left, "%s %s", command.name, command.usage);
        print_item(&left, command.help);
        putchar('\n');
    }
    puts("\nFlags of the dashboard and of every command that talks to a session:");
    print_flags(&dashboard_command);
    puts("\nExit status: 0 done; 1 refused or failed; 2 wrong usage or bad file; 3 unreachable,\n"
         "timed out or result unknown; 4 not authenticated or not permitted.");
}
