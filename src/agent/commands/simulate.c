#include "agent/commands/simulate.h"

#include <math.h>

#include "agent/commands/commands.h"
#include "agent/core/refused_calls.h"
#include "agent/tables/host_watch.h"
#include "agent/tables/peer_names.h"
#include "agent/tables/peer_row.h"
#include "base/parse.h"
#include "base/text.h"
#include "net/enet/link_simulator.h"

static void describe(buffer *out, const pt_conditions *conditions)
{
    if (conditions->latency_ms)
        buffer_printf(out, "%u ms of latency", (unsigned)conditions->latency_ms);
    if (conditions->jitter_ms)
        buffer_printf(out, "%s%u ms of jitter", out->size ? ", " : "",
                      (unsigned)conditions->jitter_ms);
    if (conditions->loss_pct > 0)
        buffer_printf(out, "%s%g%% loss", out->size ? ", " : "", conditions->loss_pct);
}

static bool apply(const pt_agent *agent, const peer_row *peer, const pt_conditions *conditions)
{
    if (conditions->latency_ms > MAX_SIMULATED_MS || conditions->jitter_ms > MAX_SIMULATED_MS ||
        !(conditions->loss_pct >= 0 && conditions->loss_pct <= 100))
        return false;
    if (peer->enet)
        return link_simulator_set(watch_monitor(agent, peer)->simulator, peer->enet, conditions);
    if (!agent->simulate)
        return false;
    return agent->simulate(agent->simulate_user, row_id(peer), conditions);
}

bool pt_agent_simulate(pt_agent *agent, pt_id id, const pt_conditions *conditions)
{
    peer_row *peer = require_peer(agent, id);
    if (!peer)
        return false;
    if (!conditions)
        return refuse(agent, "`conditions` is NULL");
    if (!apply(agent, peer, conditions))
        return refuse(agent,
                      "latency and jitter are at most %d ms and loss 0 to 100, on a watched host "
                      "or through pt_agent_simulate_with()",
                      MAX_SIMULATED_MS);
    if (!(peer = require_peer(agent, id))) /* the game's function may have removed it */
        return false;
    buffer words = {0};
    describe(&words, conditions);
    bool marked = text_replace(&peer->simulated, words.data, PT_MAX_TEXT, NULL);
    buffer_free(&words);
    table_touch(&agent->tables[TABLE_PEERS], peer);
    if (marked)
        return true;
    return refuse(agent, "out of memory");
}

static bool read_amount(const char *text, double most, double *out)
{
    *out = 0;
    return !*text || (parse_real(text, out) && *out >= 0 && *out <= most);
}

static void run(const pt_call *call, void *user)
{
    pt_agent *agent = user;
    double latency;
    double jitter;
    double loss;
    if (!read_amount(call->args[0], MAX_SIMULATED_MS, &latency) ||
        !read_amount(call->args[1], MAX_SIMULATED_MS, &jitter) ||
        !read_amount(call->args[2], 100, &loss)) {
        pt_agent_answer(agent, call->id, PT_REFUSED,
                        "latency and jitter are 0 to %d ms, and loss 0 to 100", MAX_SIMULATED_MS);
        return;
    }
    pt_conditions conditions = {.latency_ms = (uint32_t)round(latency),
                                .jitter_ms = (uint32_t)round(jitter),
                                .loss_pct = loss};
    if (!pt_agent_simulate(agent, call->peer, &conditions)) {
        pt_agent_answer(agent, call->id, PT_REFUSED,
                        "nothing can be simulated on that peer's link");
        return;
    }
    const peer_row *peer = peer_find(agent, call->peer);
    buffer who = {0};
    peer_describe(&who, peer);
    pt_agent_answer(agent, call->id, PT_DONE, "%s now has %s added to its link", buffer_text(&who),
                    peer->simulated ? peer->simulated : "nothing");
    buffer_free(&who);
}

bool simulate_add_command(pt_agent *agent)
{
    pt_command command = {.name = "simulate",
                          .usage = "PEER [LATENCY_MS] [JITTER_MS] [LOSS_PERCENT]",
                          .help =
                              "Add latency, jitter and loss to a peer's link; zeros remove them",
                          .run = run,
                          .user = agent,
                          .role = PT_ROLE_OWNER};
    if (command_find(agent, command.name))
        return true;
    return pt_agent_add_command(agent, &command, NULL);
}

bool pt_agent_simulate_with(pt_agent *agent, pt_simulate_fn function, void *user)
{
    if (!agent)
        return false;
    agent->simulate = function;
    agent->simulate_user = user;
    return simulate_add_command(agent);
}
