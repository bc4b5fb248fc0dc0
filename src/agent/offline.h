/* An agent for a session that has already happened. It runs on the caller's clock and gives its
 * messages to a function, so it has no port, folder or key. The libraries do not export it. */
#ifndef AGENT_OFFLINE_H
#define AGENT_OFFLINE_H

#include "peertop/agent.h"

typedef struct offline_config {
    const int64_t *wall_ms; /* the time now, since 1970. It must be above 0 and never decrease */
    /* Gets what an owner's console would, without the packets. Each pt_agent_update() at a new
     * time sends a status and all that has changed. */
    void (*write)(void *user, const uint8_t *messages, size_t size);
    void *user;
} offline_config;

/* `config` must name the session. Its `admin` and `state_dir` are not used. */
pt_agent *agent_create_offline(const pt_agent_config *config, const offline_config *offline,
                               pt_error *error);

#endif
