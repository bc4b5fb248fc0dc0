/* Starts, updates and stops a node: the session, player and agent that one mode of play needs. */
#include "peertop/node.h"

#include <stdlib.h>

#include "base/util.h"
#include "net/inproc.h"
#include "session/player/player.h"
#include "session/player/state.h"
#include "session/server/accounts/account_name.h"
#include "session/server/core/state.h"
#include "session/server/session.h"
#include "storage/local_sessions.h"

typedef struct node_parts {
    pt_session *session;
    pt_player *player;
    pt_agent *agent;
} node_parts;

struct pt_node {
    pt_node_handlers handlers;
    void *user;
    node_parts running;
    node_parts closing; /* stopped, but still sending their last messages */
    bool busy;          /* inside an update or a stop, so a stop must wait */
    bool stop_wanted, destroying;
};

pt_node_config pt_session_node_defaults(void)
{
    return (pt_node_config){.session = pt_session_defaults(), .player = pt_player_defaults()};
}

pt_node *pt_session_node_create(const pt_node_handlers *handlers, void *user)
{
    pt_node *node = calloc(1, sizeof *node);
    if (node && handlers)
        *node = (pt_node){.handlers = *handlers, .user = user};
    return node;
}

static void destroy_parts(node_parts *parts)
{
    pt_player_destroy(parts->player);
    pt_session_destroy(parts->session);
    pt_agent_destroy(parts->agent);
    *parts = (node_parts){0};
}

void pt_session_node_destroy(pt_node *node)
{
    if (!node)
        return;
    node->destroying = true;
    pt_session_node_stop(node);
    destroy_parts(&node->closing);
    free(node);
}

/* Destroys any parts that are still closing, since they may hold the port. */
static bool prepare(pt_node *node, const pt_node_config *config, pt_error *error)
{
    if (!check_not_null(node, error) || !check_not_null(config, error))
        return false;
    pt_node_state state = pt_session_node_state(node);
    if (node->destroying)
        return fail(error, "the node is being destroyed");
    if (state != PT_NODE_IDLE)
        return fail(error, "the node is %s; stop it first", pt_session_state_name(state));
    destroy_parts(&node->closing);
    return true;
}

/* Joins the session's own player, in this process. Slot 0 is then reserved for it. */
static bool add_local_player(node_parts *parts, const pt_node_config *config, pt_error *error)
{
    pt_player_config player = config->player;
    char folded[ACCOUNT_KEY_SIZE];
    if (parts->session->logins && (!player.name || !player.secret || !*player.secret))
        return fail(error, "with logins, the local player needs a name and a secret too");
    if (parts->session->logins && !account_name_fold(player.name, folded, error))
        return fail_in(error, "the local player: ");
    link_conn *conn = inproc_pair(&parts->session->local);
    if (!conn)
        return fail_memory(error);
    player.schema = config->session.schema;
    player.labels = config->session.labels;
    player.mods = config->session.mods;
    player.slot = PT_HOST_SLOT;
    player.conditions = (pt_conditions){0};
    player.session_key = parts->session->key_text;
    parts->player = player_with_transport(conn, &player, error);
    if (parts->player)
        parts->player->local = true;
    return parts->player != NULL;
}

static bool add_agent(node_parts *parts, const pt_node_config *config, pt_error *error)
{
    pt_agent_config agent = *config->agent;
    agent.max_peers = parts->session->max_peers;
    parts->agent = pt_agent_create(&agent, error);
    if (!parts->agent)
        return false;
    return pt_session_attach_agent(parts->session, parts->agent, error);
}

static pt_session *open_session(transport *listener, pt_session_config config,
                                const pt_agent_config *agent, pt_error *error)
{
    char *own = NULL;
    if (agent && (!config.state_dir || !*config.state_dir)) {
        const char *name = agent->session ? agent->session : pt_agent_defaults().session;
        config.state_dir = agent->state_dir;
        /* If there is no such folder, the agent will say why. */
        if ((!config.state_dir || !*config.state_dir) && session_name_check(name, NULL))
            config.state_dir = own = local_folder(name, NULL);
    }
    pt_session *session = session_with_transport(listener, &config, error);
    free(own);
    return session;
}

static bool start_session(pt_node *node, const pt_node_config *config, pt_node_state mode,
                          pt_error *error)
{
    if (!prepare(node, config, error))
        return false;
    pt_session_config session = config->session;
    transport *listener = NULL;
    if (mode == PT_NODE_STANDALONE)
        session.max_peers = 1;
    else if (!(listener = session_listen(&session, error)))
        return false;
    node_parts parts = {.session = open_session(listener, session, config->agent, error)};
    if (!parts.session || (mode != PT_NODE_SERVING && !add_local_player(&parts, config, error)) ||
        (config->agent && !add_agent(&parts, config, error))) {
        destroy_parts(&parts);
        return false;
    }
    node->running = parts;
    return true;
}

bool pt_session_start_host(pt_node *node, const pt_node_config *config, pt_error *error)
{
    return start_session(node, config, PT_NODE_HOSTING, error);
}

bool pt_session_start_server(pt_node *node, const pt_node_config *config, pt_error *error)
{
    return start_session(node, config, PT_NODE_SERVING, error);
}

bool pt_session_start_standalone(pt_node *node, const pt_node_config *config, pt_error *error)
{
    return start_session(node, config, PT_NODE_STANDALONE, error);
}

bool pt_session_start_client(pt_node *node, const pt_node_config *config, pt_error *error)
{
    if (!prepare(node, config, error))
        return false;
    pt_player_config player = config->player;
    if (!player.schema)
        player.schema = config->session.schema;
    node->running.player = pt_player_connect(&player, error);
    return node->running.player != NULL;
}

static void update_parts(const node_parts *parts, uint64_t now_ms)
{
    pt_player_update(parts->player, now_ms);
    pt_session_update(parts->session, now_ms);
    pt_agent_update(parts->agent, now_ms);
}

void pt_session_node_update(pt_node *node, uint64_t now_ms)
{
    if (!node)
        return;
    node->busy = true;
    update_parts(&node->closing, now_ms);
    if (!pt_session_node_closing(node))
        destroy_parts(&node->closing);
    update_parts(&node->running, now_ms);
    node->busy = false;
    const node_parts *parts = &node->running;
    bool player_closed = parts->player && pt_player_state(parts->player) == PT_PLAYER_CLOSED;
    if (node->stop_wanted || player_closed || (parts->session && parts->session->stopping))
        pt_session_node_stop(node);
}

void pt_session_node_stop(pt_node *node)
{
    if (!node)
        return;
    const node_parts *parts = &node->running;
    node->stop_wanted = pt_session_node_state(node) != PT_NODE_IDLE;
    if (!node->stop_wanted || node->busy || (parts->session && parts->session->in_use))
        return;
    node->busy = true;
    pt_reason reason = parts->player ? parts->player->reason : 0;
    if (node->handlers.stopping)
        node->handlers.stopping(node->user, reason ? reason : PT_REASON_STOPPING);
    pt_player_leave(parts->player);
    if (parts->session)
        session_shut_down(parts->session);
    pt_agent_destroy(parts->agent);
    node->closing = (node_parts){.session = parts->session, .player = parts->player};
    node->running = (node_parts){0};
    node->busy = node->stop_wanted = false;
    if (node->handlers.stopped)
        node->handlers.stopped(node->user);
}

bool pt_session_node_closing(const pt_node *node)
{
    return node &&
           (pt_session_closing(node->closing.session) || pt_player_closing(node->closing.player));
}

pt_node_state pt_session_node_state(const pt_node *node)
{
    if (!node)
        return PT_NODE_IDLE;
    const node_parts *parts = &node->running;
    if (parts->session && parts->player)
        return parts->session->listener ? PT_NODE_HOSTING : PT_NODE_STANDALONE;
    if (parts->player)
        return pt_player_id(parts->player) ? PT_NODE_CONNECTED : PT_NODE_CONNECTING;
    return parts->session ? PT_NODE_SERVING : PT_NODE_IDLE;
}

pt_session *pt_session_of(const pt_node *node)
{
    return node ? node->running.session : NULL;
}

pt_player *pt_player_of(const pt_node *node)
{
    return node ? node->running.player : NULL;
}

pt_agent *pt_session_node_agent(const pt_node *node)
{
    return node ? node->running.agent : NULL;
}
