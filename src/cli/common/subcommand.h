/* A subcommand of `peertop`, and a command line that has been matched to one. */
#ifndef CLI_COMMON_SUBCOMMAND_H
#define CLI_COMMON_SUBCOMMAND_H

#include "app/exit_status.h"
#include "base/words.h"
#include "config/options.h"

enum { MAX_OPTION_TABLES = 4, ANY_COUNT = 1000 };

typedef struct invocation invocation;
typedef struct cli_connection cli_connection;

typedef struct subcommand {
    const char *name;
    const char *usage;  /* its arguments, without the flags */
    const char *help;   /* one line */
    const char *more;   /* a paragraph for its own --help; may be NULL */
    size_t least, most; /* number of arguments */
    const option *options[MAX_OPTION_TABLES];
    exit_status (*run)(const invocation *call);
    /* In place of `run`: it gets a prepared connection, which is ended for it afterwards. */
    exit_status (*run_console)(cli_connection *console, const invocation *call);
    int variant; /* tells apart the subcommands that share a `run` */
} subcommand;

typedef struct flag {
    const option *row;
    const char *text;
} flag;

struct invocation {
    const subcommand *command;
    words args;
    flag *flags;
    size_t flag_count;
    bool wants_help;
};

/* The flag at `position`, counting across a subcommand's option tables; NULL past the last. */
const option *flag_at(const subcommand *command, size_t position);

/* Splits `argv` into flags and arguments, leaving out `skip`, the subcommand's name. Free `out`
 * even after a failure. */
bool invocation_parse(const subcommand *command, char **argv, const char *skip, invocation *out,
                      pt_error *error);
void invocation_free(invocation *call);
/* Sets the options of one table from the environment, then from the flags. */
bool invocation_apply(const invocation *call, const option *table, void *target, pt_error *error);
/* The same, but sets the defaults first. Free the target even after a failure. */
bool invocation_read(const invocation *call, const option *table, void *target, pt_error *error);
/* True if `word` is a flag of the subcommand that takes the next word as its value. */
bool flag_takes_next(const subcommand *command, const char *word);
bool is_flag(const char *word);

#endif
