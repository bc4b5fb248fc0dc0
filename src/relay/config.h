/* What the relay can be told, as one option table. */
#ifndef RELAY_CONFIG_H
#define RELAY_CONFIG_H

#include "profile/options.h"

typedef struct relay_config {
    char *bind;
    int64_t port;
    char *admin;
    char *session;
    char *build, *content, *mod;
    int64_t max_peers;
    int64_t heartbeat_timeout_ms, pending_timeout_ms;
    char *state_dir;
    int log_level;
    char *log_file;
} relay_config;

extern const option relay_options[];

#endif
