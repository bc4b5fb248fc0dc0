/* The gateway: a forwarder, a game profile and an agent, working together. */
#ifndef GATEWAY_GATEWAY_H
#define GATEWAY_GATEWAY_H

#include "base/log.h"
#include "game/lang/game_profile.h"
#include "gateway/resolver.h"

typedef struct gateway gateway;

typedef struct gateway_config {
    ENetAddress listen;
    /* These two must outlive the gateway. */
    resolver *upstream;
    const game_profile *profile;
    pt_agent_config admin;
    size_t players, buffer_bytes;
} gateway_config;

gateway *gateway_create(const gateway_config *config, pt_error *error);
/* Runs until stop_requested(), then closes every player and gives them a moment to hear of it. */
void gateway_run(gateway *self);
void gateway_destroy(gateway *self);

#endif
