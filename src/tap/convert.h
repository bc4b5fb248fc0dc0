/* Turns a capture file into a recording, by running a tap session on the capture's clock. */
#ifndef TAP_CONVERT_H
#define TAP_CONVERT_H

#include "app/exit_status.h"
#include "game/game_session.h"

typedef struct convert_config {
    /* Its profile, and its admin settings' session name and log, which gets the warnings. */
    game_session_config game;
    uint16_t port;
    const char *capture_path, *recording_path;
    bool replace;
} convert_config;

typedef struct convert_summary {
    int64_t first_ms, last_ms; /* of the recording */
    uint64_t datagrams;        /* on the port */
} convert_summary;

/* A capture that ends badly gives a recording of what came before, and a warning. */
exit_status tap_convert(const convert_config *config, convert_summary *out, pt_error *error);

#endif
