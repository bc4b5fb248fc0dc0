/* Reads demo.ini: the demo's session, and the bots that play in it. */
#ifndef CLI_DEMO_DEMO_CONFIG_H
#define CLI_DEMO_DEMO_CONFIG_H

#include "bot/config.h"

typedef struct demo_bot {
    char *name;
    bot_config config;
} demo_bot;

typedef struct demo_config {
    char *session;
    int64_t max_peers;
    double return_seconds;
    demo_bot *bots;
    size_t bot_count;
} demo_config;

/* Free it even if this fails. */
bool demo_config_read(const ini_file *file, demo_config *out, pt_error *error);
void demo_config_free(demo_config *config);

/* Validates a file like demo.ini, and appends its canonical form. */
bool demo_config_check(const ini_file *file, buffer *canonical, pt_error *error);

#endif
