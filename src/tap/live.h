/* Serves a tap session from a network interface. */
#ifndef TAP_LIVE_H
#define TAP_LIVE_H

#include "app/exit_status.h"
#include "game/game_session.h"

typedef struct live_config {
    game_session_config game; /* its profile and admin settings */
    const char *interface;
    uint16_t port;
} live_config;

/* Runs until a stop is requested, or the capture fails. */
exit_status tap_live(const live_config *config, pt_error *error);

#endif
