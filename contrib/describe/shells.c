/* Shell completions. Each offers the commands, their flags, and the values of flags that take a
 * choice, a file or a session. */
#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "cli/cmd/commands.h"
#include "describe.h"

/* A shell command that lists the local sessions' folders and the profile's [session] sections. */
#define LIST_SESSIONS                                                                              \
    "ls \"${XDG_STATE_HOME:-$HOME/.local/state}/peertop\" 2>/dev/null; "                           \
    "sed -n \"s/^ *.session  *\\([^]]*\\)].*/\\1/p\" "                                             \
    "\"${XDG_CONFIG_HOME:-$HOME/.config}/peertop/profile.ini\" 2>/dev/null"

static bool names_session(const option *row)
{
    return row->letter == 's';
}

static void print_choices(const char *list)
{
    char choice[PT_MAX_NAME + 1];
    for (const char *gap = ""; list_next(&list, choice, sizeof choice); gap = " ")
        printf("%s%s", gap, choice);
}

/* Escapes text for use between single quotes. The characters in `special` get a backslash. */
static void print_quoted(const char *text, const char *special)
{
    for (; text && *text; text++)
        printf("%s%c", *text == '\'' ? "'\\'" : strchr(special, *text) ? "\\" : "", *text);
}

static void print_bash_case(const subcommand *command)
{
    const option *row;
    printf("    %s)\n        case $previous in\n", *command->name ? command->name : "*");
    for (size_t i = 0; (row = flag_at(command, i)); i++) {
        if (row->kind == OPTION_SWITCH)
            continue;
        printf("        --%s", row->name);
        if (row->letter)
            printf(" | -%c", row->letter);
        if (row->choices) {
            printf(") words='");
            print_choices(row->choices);
            puts("' ;;");
        } else {
            puts(names_session(row)         ? ") words=$(_peertop_sessions) ;;"
                 : row->kind == OPTION_PATH ? ") compopt -o default 2>/dev/null ;;"
                                            : ") ;;");
        }
    }
    printf("        *) if [[ $current == -* ]]; then words='--help");
    for (size_t i = 0; (row = flag_at(command, i)); i++)
        printf(" --%s", row->name);
    printf("'; %sfi ;;\n        esac ;;\n",
           !*command->name                  ? "else words=\"$commands $(_peertop_sessions)\"; "
           : strstr(command->usage, "FILE") ? "else compopt -o default 2>/dev/null; "
                                            : "");
}

void print_bash(void)
{
    subcommand command;
    printf("# bash completion for peertop\n_peertop_sessions() { %s; }\n\n_peertop() {\n"
           "    local commands='",
           LIST_SESSIONS);
    for (size_t i = 0; command_at(i, &command); i++)
        printf("%s%s", i ? " " : "", command.name);
    puts("'\n    local current=$2 previous=$3 command='' words='' word i\n"
         "    for ((i = COMP_CWORD - 1; i > 0; i--)); do\n"
         "        if [[ \" $commands \" == *\" ${COMP_WORDS[i]} \"* && ${COMP_WORDS[i - 1]} != "
         "-[sc] ]]\n"
         "        then command=${COMP_WORDS[i]}; fi\n    done\n    case $command in");
    for (size_t i = 0; command_at(i, &command); i++)
        print_bash_case(&command);
    print_bash_case(&dashboard_command);
    puts("    esac\n    COMPREPLY=()\n    while read -r word; do\n"
         "        if [[ $word && $word == \"$current\"* ]]; then COMPREPLY+=(\"$(printf %q "
         "\"$word\")\"); fi\n"
         "    done <<<\"${words// /$'\\n'}\"\n}\ncomplete -F _peertop peertop");
}

static void print_zsh_flag(const option *row, const char *spelling)
{
    printf(" \\\n            '%s%s[", spelling,
           row->kind == OPTION_SWITCH || spelling[1] != '-' ? "" : "=");
    print_quoted(row->help, "[]:");
    putchar(']');
    if (row->kind != OPTION_SWITCH)
        printf(":value:%s", row->choices               ? "("
                            : names_session(row)       ? "_peertop_sessions"
                            : row->kind == OPTION_PATH ? "_files"
                                                       : " ");
    print_choices(row->choices);
    printf("%s'", row->choices ? ")" : "");
}

static void print_zsh_flags(const subcommand *command)
{
    char spelling[PT_MAX_NAME + 3];
    const option *row;
    for (size_t i = 0; (row = flag_at(command, i)); i++) {
        snprintf(spelling, sizeof spelling, "--%s", row->name);
        print_zsh_flag(row, spelling);
        if (row->letter)
            print_zsh_flag(row, (char[]){'-', row->letter, '\0'});
    }
}

void print_zsh(void)
{
    subcommand command;
    printf("#compdef peertop\n\n_peertop_sessions() {\n    local names=\"$(%s)\"\n"
           "    compadd -- ${(f)names}\n}\n\n"
           "local state line curcontext=$curcontext\nlocal -a commands=(\n",
           LIST_SESSIONS);
    for (size_t i = 0; command_at(i, &command); i++) {
        printf("    '%s:", command.name);
        print_quoted(command.help, "");
        puts("'");
    }
    printf(")\n_arguments -C '1: :->first' '*:: :->rest'");
    print_zsh_flags(&dashboard_command);
    puts("\ncase $state in\nfirst) _describe command commands; _peertop_sessions ;;\nrest)\n"
         "    case $line[1] in");
    for (size_t i = 0; command_at(i, &command); i++) {
        printf("    %s)\n        _arguments '--help[show its help]' '*:argument:%s'", command.name,
               strstr(command.usage, "FILE") ? "_files" : " ");
        print_zsh_flags(&command);
        puts(" ;;");
    }
    puts("    esac ;;\nesac");
}

static void print_fish_flags(const subcommand *command)
{
    const option *row;
    for (size_t i = 0; (row = flag_at(command, i)); i++) {
        printf("complete -c peertop -n '%s%s' -l %s",
               *command->name ? "__fish_seen_subcommand_from " : "not __peertop_has_command",
               command->name, row->name);
        if (row->letter)
            printf(" -s %c", row->letter);
        if (row->kind != OPTION_SWITCH)
            printf(row->kind == OPTION_PATH ? " -r -F" : " -x");
        if (row->choices || names_session(row)) {
            printf(" -a '%s", row->choices ? "" : "(__peertop_sessions)");
            print_choices(row->choices);
            putchar('\'');
        }
        printf(" -d '");
        print_quoted(row->help, "\\");
        puts("'");
    }
}

void print_fish(void)
{
    subcommand command;
    printf("# fish completion for peertop\nfunction __peertop_sessions\n    sh -c '");
    print_quoted(LIST_SESSIONS, "\\");
    printf("'\nend\nfunction __peertop_has_command\n    __fish_seen_subcommand_from");
    for (size_t i = 0; command_at(i, &command); i++)
        printf(" %s", command.name);
    puts("\nend\ncomplete -c peertop -f\n"
         "complete -c peertop -n 'not __peertop_has_command' -a '(__peertop_sessions)' -d session");
    print_fish_flags(&dashboard_command);
    for (size_t i = 0; command_at(i, &command); i++) {
        printf("complete -c peertop -n 'not __peertop_has_command' -a %s -d '", command.name);
        print_quoted(command.help, "\\");
        puts("'");
        if (strstr(command.usage, "FILE"))
            printf("complete -c peertop -n '__fish_seen_subcommand_from %s' -F\n", command.name);
        print_fish_flags(&command);
    }
}
