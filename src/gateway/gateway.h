/* The gateway: a forwarder, a game profile and an agent, working together. */
#ifndef GATEWAY_GATEWAY_H
#define GATEWAY_GATEWAY_H

#include "base/log.h"
#include "gateway/game.h"
#include "link/address.h"

typedef struct gateway gateway;

typedef struct gateway_config {
    ENetAddress listen, upstream;
    const game *profile; /* must outlive the gateway */
    pt_agent_config admin;
    size_t players, buffer_bytes;
} gateway_config;

gateway *gateway_create(const gateway_config *config, pt_error *error);
/* Runs until stop_requested(), then closes every player and gives them a moment to hear of it. */
void gateway_run(gateway *self);
void gateway_destroy(gateway *self);

#endif
