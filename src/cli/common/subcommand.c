#include "cli/common/subcommand.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "base/suggest.h"
#include "base/text.h"
#include "os/env.h"

enum { FLAG_SIZE = PT_MAX_NAME + 3 };

const option *flag_at(const subcommand *command, size_t position)
{
    for (size_t i = 0; i < MAX_OPTION_TABLES && command->options[i]; i++)
        for (const option *row = command->options[i]; row->name; row++)
            if (position-- == 0)
                return row;
    return NULL;
}

bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] && !strchr("0123456789.", word[1]);
}

/* The value inside the word itself: --key=value, or -kvalue. */
static const char *attached_value(const char *word)
{
    if (word[1] != '-')
        return word[2] ? word + 2 + (word[2] == '=') : NULL;
    const char *equals = strchr(word, '=');
    return equals ? equals + 1 : NULL;
}

static const option *find_flag(const subcommand *command, const char *word, pt_error *error)
{
    char name[FLAG_SIZE];
    char known[FLAG_SIZE];
    text_clean(name, sizeof name, word, strcspn(word, "="));
    suggestion hint = {.typed = name};
    suggest(&hint, "--help");
    const option *row;
    for (size_t i = 0; (row = flag_at(command, i)); i++) {
        if (word[1] == '-' ? name_equal(row->name, name + 2) : row->letter == word[1])
            return row;
        snprintf(known, sizeof known, "--%s", row->name);
        suggest(&hint, known);
    }
    error_set(error, "unknown flag %s%s", name, hint.text[0] ? hint.text : "; see --help");
    return NULL;
}

bool flag_takes_next(const subcommand *command, const char *word)
{
    const option *row = find_flag(command, word, NULL);
    return row && row->kind != OPTION_SWITCH && !attached_value(word);
}

static bool take_flag(invocation *call, char ***argv, pt_error *error)
{
    const char *word = **argv;
    const option *row = find_flag(call->command, word, error);
    if (!row)
        return false;
    const char *text = attached_value(word);
    if (!text)
        text = row->kind == OPTION_SWITCH ? "on" : *++*argv;
    if (!text)
        return fail(error, "%s needs a value: %s %s", word, word, row->meta);
    *PUSH(call->flags, call->flag_count) = (flag){.row = row, .text = text};
    return true;
}

static bool check_count(const invocation *call, pt_error *error)
{
    const subcommand *command = call->command;
    if (call->args.count < command->least)
        return fail(error, "usage: peertop %s %s", command->name, command->usage);
    if (call->args.count > command->most)
        return fail(error, "\"%s\" is one argument too many; usage: peertop %s%s%s",
                    call->args.items[command->most], command->name,
                    *command->name && *command->usage ? " " : "", command->usage);
    return true;
}

bool invocation_parse(const subcommand *command, char **argv, const char *skip, invocation *out,
                      pt_error *error)
{
    *out = (invocation){.command = command};
    bool flags_ended = false;
    for (; *argv && !out->wants_help; argv++) {
        if (*argv == skip)
            continue;
        if (flags_ended || !is_flag(*argv))
            xcheck_ok(words_add(&out->args, *argv));
        else if (strcmp(*argv, "--") == 0)
            flags_ended = true;
        else if (strcmp(*argv, "--help") == 0 || strcmp(*argv, "-h") == 0)
            out->wants_help = true;
        else if (!take_flag(out, &argv, error))
            return false;
    }
    if (out->wants_help)
        return true;
    return check_count(out, error);
}

void invocation_free(invocation *call)
{
    words_free(&call->args);
    free(call->flags);
}

bool invocation_read(const invocation *call, const option *table, void *target, pt_error *error)
{
    if (!options_init(table, target, error))
        return false;
    return invocation_apply(call, table, target, error);
}

bool invocation_apply(const invocation *call, const option *table, void *target, pt_error *error)
{
    for (const option *row = table; row->name; row++) {
        char label[FLAG_SIZE];
        snprintf(label, sizeof label, "--%s", row->name);
        bool flagged = false;
        for (size_t i = 0; i < call->flag_count; i++) {
            flagged |= call->flags[i].row == row;
            if (call->flags[i].row == row &&
                !option_set(row, target, label, call->flags[i].text, error))
                return false;
        }
        const char *inherited = row->environment && !flagged ? os_getenv(row->environment) : NULL;
        if (inherited && *inherited && !option_set(row, target, row->environment, inherited, error))
            return false;
    }
    return true;
}
