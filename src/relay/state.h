/* What the relay's own files share. */
#ifndef RELAY_STATE_H
#define RELAY_STATE_H

#include "relay/relay.h"
#include "relay/report_writer.h"
#include "relay/simulated_world.h"

struct relay {
    const relay_config *config;
    game_rules rules; /* holds the session and the agent */
    simulated_world world;
    report_writer *reports;
    log_sink log;
    uint64_t tick_due_ms;
    uint64_t work_us; /* since the last tick */
};

/* The game's rules, with the log and the desync reports around them. `user` is the relay. */
extern const pt_session_handlers relay_handlers;

/* Tells the consoles about a report whose writing has ended. */
void relay_announce_report(relay *self);

#endif
