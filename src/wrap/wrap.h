/* `peertop wrap`: follows a server through the shim that is preloaded into it. */
#ifndef WRAP_WRAP_H
#define WRAP_WRAP_H

#include "os/child.h"
#include "wrap/state.h"

typedef struct wrap_config {
    shim_link *link;
    game_session_config game; /* the profile and the agent's settings */
    uint16_t port;            /* 0 for every socket */
} wrap_config;

wrap *wrap_create(const wrap_config *config, pt_error *error);
/* Follows a child that has just been started, until it has exited. */
os_child_exit wrap_run_child(wrap *self, int pid);
/* Takes up a running server, until it exits or a stop is requested. */
void wrap_resume(wrap *self, int pid);
void wrap_destroy(wrap *self);

#endif
