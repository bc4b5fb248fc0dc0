/* Each join and each leave is one event, whether the agent raises it or the game does. */
#include "support/unit.h"

#include <enet/enet.h>

#include "agent/core/state.h"

static pt_agent *agent;
static buffer logged;
static uint64_t now_ms;

static void keep_line(void *user, pt_log_level level, const char *line)
{
    (void)level;
    buffer_printf(user, "%s\n", line);
}

static int set_up(void **state)
{
    (void)state;
    agent = pt_agent_create(
        &(pt_agent_config){.admin = "127.0.0.1:0", .log = keep_line, .user = &logged}, NULL);
    require(agent);
    buffer_truncate(&logged, 0);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    pt_agent_destroy(agent);
    buffer_free(&logged);
    return 0;
}

/* Updates after `ms`, and checks what has been raised since the last check. */
#define assert_raised(ms, lines)                                                                   \
    do {                                                                                           \
        pt_agent_update(agent, now_ms += (ms));                                                    \
        assert_string_equal(buffer_text(&logged), lines);                                          \
        buffer_truncate(&logged, 0);                                                               \
    } while (0)

static pt_id arrive(const char *name)
{
    pt_id id = pt_agent_add_peer(agent, 0, "192.0.2.1:5000", "udp");
    pt_agent_set_peer_name(agent, id, name);
    return id;
}

static const char *last_detail(const char *name)
{
    const ring_entry *last = &agent->events.entries[(agent->events.count - 1) % EVENT_RING];
    const pt_value *value = pairs_find(&last->details, name);
    return value ? value->as.text : "";
}

TEST(a_join_waits_a_moment_for_the_name)
{
    pt_id id = arrive(NULL);
    assert_raised(16, "");
    assert_raised(500, "");
    pt_agent_set_peer_name(agent, id, "Mika");
    assert_raised(16, "join: Mika joined\n");
    assert_string_equal(last_detail("address"), "192.0.2.1:5000");
    pt_agent_set_peer_name(agent, id, "Mika II");
    assert_raised(5000, "");
    pt_agent_remove_peer(agent, id);
    assert_raised(16, "leave: Mika II left\n");
    assert_string_equal(last_detail("cause"), "Left");
    assert_raised(5000, "");
}

TEST(a_name_that_comes_late_follows_the_join)
{
    pt_id id = arrive(NULL);
    assert_raised(16, "");
    assert_raised(1000, "join: peer 1 joined\n");
    pt_agent_set_peer_name(agent, id, "Mika");
    assert_raised(16, "name: Mika is the name of peer 1\n");
    assert_string_equal(last_detail("name"), "Mika");
}

TEST(a_connecting_peer_has_not_joined)
{
    pt_id ids[] = {arrive("Ana"), arrive("Jun")};
    pt_agent_set_peer_state(agent, ids[0], PT_PEER_CONNECTING);
    pt_agent_set_peer_state(agent, ids[1], PT_PEER_CONNECTING);
    assert_raised(16, "");
    assert_raised(5000, "");
    pt_agent_set_peer_state(agent, ids[0], PT_PEER_CONNECTED);
    pt_agent_remove_peer(agent, ids[1]);
    assert_raised(16, "leave: Jun left\njoin: Ana joined\n");
}

TEST(many_peers_that_join_and_leave_in_one_tick_all_get_events)
{
    for (int i = 0; i < 3 * DEPARTED_PEERS; i++)
        pt_agent_remove_peer(agent, arrive(NULL));
    pt_agent_update(agent, now_ms);
    assert_int_equal(agent->events.count, 2 * 3 * DEPARTED_PEERS);
}

TEST(a_games_own_events_replace_the_agents_and_get_the_details)
{
    pt_id id = arrive(NULL);
    assert_raised(16, "");
    pt_agent_set_peer_name(agent, id, "Mika");
    pt_agent_event(agent, "join", id, "Mika spawned");
    assert_raised(16, "join: Mika spawned\n");
    assert_string_equal(last_detail("stage"), "connected");
    pt_agent_remove_peer(agent, id);
    pt_agent_event(agent, "disconnect", id, "Mika is gone");
    assert_raised(16, "disconnect: Mika is gone\n");
    assert_string_equal(last_detail("cause"), "Left");

    id = arrive("Slow");
    assert_raised(16, "");
    assert_raised(5000, "");
    pt_agent_remove_peer(agent, id);
    assert_raised(16, "leave: Slow left\n");
}

TEST(a_games_events_that_name_no_peer_replace_the_agents_too)
{
    pt_id id = arrive("Mika");
    pt_agent_event(agent, "join", 0, "Mika spawned");
    assert_raised(16, "join: Mika spawned\n");
    pt_agent_event(agent, "leave", 0, "Mika is gone");
    pt_agent_remove_peer(agent, id);
    assert_raised(16, "leave: Mika is gone\n");
}

TEST(a_game_that_fills_the_joins_view_itself_is_left_alone)
{
    const pt_pair details[] = {{"stage", pt_text("lobby")}, {"cause", pt_text("Bored")}};
    pt_id id = arrive("Mika");
    pt_agent_event_with(agent, "enter", id, "in", details, 1);
    assert_raised(16, "enter: in\n");
    assert_string_equal(last_detail("address"), "");
    pt_agent_event_with(agent, "exit", id, "out", details, 2);
    pt_agent_remove_peer(agent, id);
    assert_raised(16, "exit: out\n");
}

/* Serves both hosts until the server has an event, which the agent is given. */
static void serve_until_event(ENetHost *server, ENetHost *client)
{
    ENetEvent event;
    for (int tries = 0; enet_host_service(server, &event, 1) <= 0; tries++) {
        require(tries < 5000);
        if (client)
            enet_host_service(client, &event, 0);
        else
            enet_time_set(enet_time_get() + 100);
    }
    require(pt_agent_note_event(agent, &event));
}

TEST(a_timeout_is_distinguished_from_a_disconnect)
{
    ENetAddress loopback = {.host = ENET_HOST_TO_NET_32(0x7f000001)};
    ENetHost *server = enet_host_create(&loopback, 2, 1, 0, 0);
    ENetHost *client = enet_host_create(&loopback, 2, 1, 0, 0);
    require(pt_agent_watch_host(agent, server));
    ENetPeer *polite = enet_host_connect(client, &server->address, 1, 0);
    serve_until_event(server, client);
    enet_peer_disconnect(polite, 0);
    serve_until_event(server, client);
    assert_raised(16, "join: peer 1 joined\nleave: peer 1 left\n");

    enet_host_connect(client, &server->address, 1, 0);
    serve_until_event(server, client);
    serve_until_event(server, NULL);
    assert_raised(16, "join: peer 2 joined\nleave: peer 2 timed out\n");
    assert_string_equal(last_detail("cause"), "Timeout");
    pt_agent_destroy(agent);
    agent = NULL;
    enet_host_destroy(client);
    enet_host_destroy(server);
}

#define WITH_AGENT(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_AGENT(a_join_waits_a_moment_for_the_name),
        WITH_AGENT(a_name_that_comes_late_follows_the_join),
        WITH_AGENT(a_connecting_peer_has_not_joined),
        WITH_AGENT(many_peers_that_join_and_leave_in_one_tick_all_get_events),
        WITH_AGENT(a_games_own_events_replace_the_agents_and_get_the_details),
        WITH_AGENT(a_timeout_is_distinguished_from_a_disconnect),
        WITH_AGENT(a_games_events_that_name_no_peer_replace_the_agents_too),
        WITH_AGENT(a_game_that_fills_the_joins_view_itself_is_left_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
