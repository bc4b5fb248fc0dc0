/* Reads demo.ini and the demo's flags: its session, and the bots that play in it. */
#ifndef CLI_DEMO_DEMO_CONFIG_H
#define CLI_DEMO_DEMO_CONFIG_H

#include "bot/config.h"

typedef struct demo_bot {
    bot_config config; /* first, so that the offsets in bot_options hold */
    char *name;
    double join_after, stay_seconds; /* negative if not set */
    bool vanish;
} demo_bot;

enum { DEMO_MOST_BOTS = 1000 }; /* they share one thread with the relay */

typedef struct demo_flags {
    int64_t bots;  /* negative for those of the file */
    int transport; /* its position in BOT_TRANSPORTS */
} demo_flags;

extern const option demo_flag_options[];

/* Fails if this build or this process's limits cannot run such a demo. */
bool demo_flags_check(const demo_flags *flags, pt_error *error);

typedef struct demo_config {
    char *session;
    int64_t max_peers;
    double return_seconds;
    demo_bot *bots;
    size_t bot_count;
} demo_config;

/* Free it even if this fails. */
bool demo_config_read(const ini_file *file, demo_config *out, pt_error *error);
bool demo_config_apply(demo_config *config, const demo_flags *flags, pt_error *error);
void demo_config_free(demo_config *config);

/* Validates a file like demo.ini, and appends its canonical form. */
bool demo_config_check(const ini_file *file, buffer *canonical, pt_error *error);

#endif
