/* A session counts in its agent what it really sends and receives. The agent is never updated here,
 * so its counters hold the totals. */
#include "agent/core/state.h"
#include "support/offline_mirror.h"
#include "support/testbed.h"

static offline_mirror console;
static pt_agent *agent;

static int set_up(void **state)
{
    testbed *s = *state = testbed_open(5, 4);
    offline_mirror_open(&console);
    agent = agent_create_offline(&(pt_agent_config){.session = "game"}, &console.config, NULL);
    require(pt_session_attach_agent(s->session, agent, NULL));
    return 0;
}

static int tear_down(void **state)
{
    testbed_close(*state);
    pt_agent_destroy(agent);
    mirror_destroy(console.mirror);
    return 0;
}

static traffic_count of_kind(const char *name)
{
    return agent->traffic.kinds[pt_agent_add_packet_kind(agent, name)].now;
}

TEST(the_kinds_add_up_to_every_byte_on_the_network)
{
    testbed *s = *state;
    test_player *ana = testbed_join(s, "Ana");
    test_player *jun = testbed_join(s, "Jun");
    pt_id thing = pt_session_add_record(s->session, THING, jun->id, NULL);
    testbed_run(s, 100);
    for (int count = 0; count < 50; count++) {
        assert_true(pt_player_write(jun->player, thing, COUNT_FIELD, pt_int(count)));
        testbed_run(s, TESTBED_TICK_MS);
    }
    assert_true(pt_session_resync(s->session, ana->id, NULL));
    testbed_run(s, 1000);
    pt_session_update(s->session, s->now_ms + 1); /* receives what the players sent last */
    uint64_t bytes = 0;
    for (size_t i = 0; i < agent->traffic.kind_count; i++)
        bytes += agent->traffic.kinds[i].now.bytes[0] + agent->traffic.kinds[i].now.bytes[1];
    assert_int_equal(bytes, memory_net_bytes_sent(s->net));
    assert_int_equal(of_kind("unknown").updates, 0);
    assert_true(of_kind("resync").updates > 0 && of_kind("join").updates >= 8);
    const traffic_count *things = &agent->traffic.types[THING]->whole.now;
    assert_int_equal(things->bytes[PT_INCOMING], of_kind("write").bytes[PT_INCOMING]);
    assert_int_equal(things->bytes[PT_OUTGOING], of_kind("update").bytes[PT_OUTGOING] +
                                                     of_kind("whole record").bytes[PT_OUTGOING]);
}

TEST(a_field_is_counted_for_each_player_that_is_sent_it)
{
    testbed *s = *state;
    testbed_join(s, "Ana");
    testbed_join(s, "Jun");
    pt_id thing = pt_session_add_record(s->session, THING, 0, NULL);
    testbed_run(s, 100);
    const traffic_counter *fields = agent->traffic.types[THING]->fields;
    assert_int_equal(fields[NOTE_FIELD].now.bytes[PT_OUTGOING], 2); /* "" twice */
    assert_true(pt_session_write(s->session, thing, NOTE_FIELD, pt_text("hello")));
    testbed_run(s, 100);
    assert_int_equal(fields[NOTE_FIELD].now.bytes[PT_OUTGOING], 2 + 2 * 7);
    assert_int_equal(fields[NOTE_FIELD].now.updates, 4);
    assert_int_equal(fields[COUNT_FIELD].now.updates, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_kinds_add_up_to_every_byte_on_the_network, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_field_is_counted_for_each_player_that_is_sent_it, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
