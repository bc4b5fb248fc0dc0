#include "relay/relay.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/must.h"
#include "base/os.h"
#include "link/wait.h"
#include "relay/rules.h"

enum {
    CROWD = 64, /* with more players, waking for every packet would take a whole core */
    CROWD_PACE_MS = 4,
    FAREWELL_MS = 1000
};

struct relay {
    pt_schema *schema;
    game_rules rules;
    log_sink log;
    uint64_t tick_due_ms;
    uint64_t work_us; /* since the last tick */
};

static bool open_agent(relay *self, const relay_config *config, pt_error *error)
{
    pt_agent_config agent = {.session = config->session,
                             .admin = config->admin,
                             .state_dir = config->state_dir,
                             .max_peers = (uint32_t)config->max_peers,
                             .log = self->log.write,
                             .user = self->log.user};
    self->rules.agent = pt_agent_create(&agent, error);
    return self->rules.agent != NULL;
}

static bool open_session(relay *self, const relay_config *config, pt_error *error)
{
    char address[64];
    snprintf(address, sizeof address, "%s:%" PRId64, config->bind, config->port);
    pt_session_config session = {.schema = self->schema,
                                 .address = address,
                                 .labels = {config->build, config->content, config->mod},
                                 .max_peers = (uint32_t)config->max_peers,
                                 .heartbeat_timeout_ms = (uint32_t)config->heartbeat_timeout_ms,
                                 .pending_timeout_ms = (uint32_t)config->pending_timeout_ms,
                                 .handlers = rules_handlers,
                                 .user = &self->rules};
    self->rules.session = pt_session_create(&session, error);
    return self->rules.session || fail_in(error, "the players' port (--bind, --port): ");
}

static void release(relay *self)
{
    pt_session_destroy(self->rules.session);
    pt_agent_destroy(self->rules.agent);
    pt_schema_destroy(self->schema);
    free(self);
}

relay *relay_open(const relay_config *config, log_sink log, pt_error *error)
{
    relay *self = must(calloc(1, sizeof *self));
    self->log = log;
    self->schema = game_schema(error);
    if (!self->schema || !open_agent(self, config, error) || !open_session(self, config, error) ||
        !pt_session_attach_agent(self->rules.session, self->rules.agent, error)) {
        release(self);
        return NULL;
    }
    log_line(&log, PT_LOG_INFO, "serving %s: players on %s, admins on %s", config->session,
             relay_address(self), pt_agent_address(self->rules.agent));
    return self;
}

const char *relay_address(const relay *self)
{
    return pt_session_address(self->rules.session);
}

static bool is_crowded(const relay *self)
{
    return pt_session_players(self->rules.session) > CROWD;
}

uint64_t relay_update(relay *self, uint64_t now_ms)
{
    uint64_t began_us = os_monotonic_us();
    bool tick = now_ms >= self->tick_due_ms;
    if (tick) {
        rules_update(&self->rules, now_ms);
        pt_session_update(self->rules.session, now_ms);
    } else {
        pt_session_receive(self->rules.session, now_ms);
    }
    pt_agent_update(self->rules.agent, now_ms);
    self->work_us += os_monotonic_us() - began_us;
    if (tick) {
        pt_agent_report_tick(self->rules.agent, (double)self->work_us / 1000);
        self->work_us = 0;
        self->tick_due_ms += RELAY_TICK_MS;
        if (self->tick_due_ms <= now_ms) /* missed ticks are not made up */
            self->tick_due_ms = now_ms + RELAY_TICK_MS;
    }
    uint64_t rest_ms = self->tick_due_ms - MIN(pt_now_ms(), self->tick_due_ms);
    return is_crowded(self) ? MIN(rest_ms, CROWD_PACE_MS) : rest_ms;
}

size_t relay_sockets(const relay *self, pt_socket sockets[RELAY_MAX_SOCKETS])
{
    size_t count = pt_agent_sockets(self->rules.agent, sockets, RELAY_MAX_SOCKETS / 2);
    if (!is_crowded(self))
        count +=
            pt_session_sockets(self->rules.session, sockets + count, RELAY_MAX_SOCKETS - count);
    return count;
}

void relay_close(relay *self)
{
    if (!self)
        return;
    uint64_t deadline_ms = pt_now_ms() + FAREWELL_MS;
    pt_session_stop(self->rules.session);
    while (pt_session_closing(self->rules.session) && pt_now_ms() < deadline_ms) {
        pt_socket sockets[RELAY_MAX_SOCKETS];
        uint64_t rest_ms = relay_update(self, pt_now_ms());
        wait_for_sockets(sockets, relay_sockets(self, sockets), rest_ms);
    }
    log_line(&self->log, PT_LOG_INFO, "stopped");
    release(self);
}
