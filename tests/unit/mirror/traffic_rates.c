/* From what a game counts to the rows that a console lists, on a clock of the test's own. */
#include "support/unit.h"

#include <stdio.h>

#include "console/filter/sorted_rows.h"
#include "console/table/traffic_columns.h"
#include "mirror/keyframe.h"
#include "support/offline_mirror.h"

enum { ENEMY, CHEST, HP = 0, POSITION };

static offline_mirror console;
static pt_agent *agent;
static pt_id mika;
static int snapshot;

static int set_up(void **state)
{
    static const pt_field fields[] = {{"hp", PT_INT, NULL}, {"position", PT_VEC3, NULL}};
    (void)state;
    offline_mirror_open(&console);
    agent = agent_create_offline(&(pt_agent_config){.session = "game"}, &console.config, NULL);
    require(pt_agent_add_type(agent, "Enemy", fields, 2, NULL) == ENEMY);
    require(pt_agent_add_type(agent, "Chest", fields, 2, NULL) == CHEST);
    snapshot = pt_agent_add_packet_kind(agent, "snapshot");
    mika = pt_agent_add_peer(agent, 0, NULL, "udp");
    pt_agent_update(agent, (uint64_t)console.now_ms);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    pt_agent_destroy(agent);
    mirror_destroy(console.mirror);
    return 0;
}

/* A tenth of a second. */
static void count_a_tick(void)
{
    pt_agent_count_kind(agent, snapshot, PT_OUTGOING, 80, 1);
    pt_agent_count_peer(agent, mika, 1);
    pt_agent_count_type(agent, ENEMY, PT_OUTGOING, 60, 3);
    pt_agent_count_field(agent, ENEMY, POSITION, PT_OUTGOING, 36, 3);
    pt_agent_count_field(agent, ENEMY, HP, PT_OUTGOING, 4, 2);
    pt_agent_count_field(agent, CHEST, HP, PT_INCOMING, 2, 1);
}

/* The link's figures arrive once a second. `count` may be NULL. */
static void play(int seconds, void (*count)(void), double link_out)
{
    pt_link link = pt_link_unknown();
    link.in_bytes_per_s = link_out < 0 ? PT_UNKNOWN : 100;
    link.out_bytes_per_s = link_out;
    for (int tick = 1; tick <= seconds * 10; tick++) {
        if (count)
            count();
        if (tick % 10 == 0)
            pt_agent_set_peer_link(agent, mika, &link);
        console.now_ms += 100;
        pt_agent_update(agent, (uint64_t)console.now_ms);
    }
}

/* The rows as "name in out updates; ...", with -1 for unknown. */
static const char *listed(const session_mirror *mirror, traffic_scope scope, const char *terms)
{
    static char text[512];
    buffer out = {0};
    sorted_rows rows = {0};
    sort_order order;
    filter *only = terms ? filter_parse(ROWS_TRAFFIC, terms, NULL) : NULL;
    require(sort_parse(ROWS_TRAFFIC, TRAFFIC_SORT, &order, NULL) && (only || !terms));
    sorted_rows_build(&rows, ROWS_TRAFFIC, (cell_source){.session = mirror, .traffic = &scope},
                      only, &order);
    for (size_t i = 0; i < rows.count; i++) {
        traffic_rates rates = traffic_rates_of(mirror, rows.rows[i].row);
        assert_ptr_equal(row_find(ROWS_TRAFFIC, mirror, rows.rows[i].id), rows.rows[i].row);
        buffer_separate(&out, "; ");
        traffic_append_name(&out, mirror, rows.rows[i].row);
        buffer_printf(&out, " %g %g %g", rates.in_bytes, rates.out_bytes, rates.updates);
    }
    snprintf(text, sizeof text, "%s", buffer_text(&out));
    buffer_free(&out);
    sorted_rows_free(&rows);
    filter_free(only);
    return text;
}

static const char *by(traffic_group group)
{
    return listed(console.mirror, (traffic_scope){.group = group}, NULL);
}

static void assert_caveat(traffic_group group, const char *part)
{
    buffer text = {0};
    traffic_append_caveat(&text, console.mirror, group);
    assert_contains(buffer_text(&text), part);
    assert_int_equal(text.size > 0, *part != '\0');
    buffer_free(&text);
}

#define REST "headers and the rest"

TEST(each_grouping_adds_up_to_the_sessions_traffic)
{
    play(3, count_a_tick, 1000);
    assert_string_equal(by(BY_KIND), "snapshot 0 800 10; " REST " 100 200 -1");
    assert_string_equal(by(BY_TYPE), "Enemy 0 600 30; Chest 20 0 0; " REST " 80 400 -1");
    assert_string_equal(by(BY_FIELD), "Enemy.position 0 360 30; Enemy.hp 0 40 20; "
                                      "Chest.hp 20 0 10; " REST " 80 600 -1");
    assert_string_equal(by(BY_PEER), "peer 1 100 1000 10; " REST " 0 0 -1");
    assert_caveat(BY_TYPE, "");
}

TEST(more_than_the_links_carried_is_scaled_down_and_says_so)
{
    play(3, count_a_tick, 400);
    assert_string_equal(by(BY_KIND), "snapshot 0 400 10; " REST " 100 0 -1");
    assert_string_equal(by(BY_TYPE), "Enemy 0 300 30; Chest 20 0 0; " REST " 80 100 -1");
    assert_caveat(BY_TYPE, "Estimated");
}

TEST(without_link_figures_the_rest_is_unknown)
{
    play(3, count_a_tick, PT_UNKNOWN);
    assert_string_equal(by(BY_KIND), "snapshot 0 800 10; " REST " -1 -1 -1");
    assert_string_equal(by(BY_PEER), "peer 1 -1 -1 -1; " REST " -1 -1 -1");
}

TEST(a_period_ends_when_the_link_figures_arrive)
{
    for (int tick = 0; tick < 7; tick++) /* so that they come out of step with the first period */
        pt_agent_update(agent, (uint64_t)(console.now_ms += 100));
    play(3, NULL, 0);
    play(1, count_a_tick, 500);
    assert_string_equal(by(BY_KIND), "snapshot 0 400 5; " REST " 100 100 -1");
}

TEST(a_tree_has_fields_under_open_types_and_where_a_filter_finds_them)
{
    traffic_scope tree = {.as_tree = true};
    play(3, count_a_tick, 1000);
    assert_string_equal(listed(console.mirror, tree, "hp"),
                        "Enemy 0 600 30; Enemy.hp 0 40 20; Chest 20 0 0; Chest.hp 20 0 10");
    assert_string_equal(listed(console.mirror, tree, "Enemy"), "Enemy 0 600 30");
    traffic_toggle(&tree, traffic_named(console.mirror, "Enemy"));
    assert_string_equal(listed(console.mirror, tree, "out > 100 B/s"),
                        "Enemy 0 600 30; Enemy.position 0 360 30; "
                        "Enemy.(not in a field) 0 200 30; " REST " 80 400 -1");
    traffic_toggle(&tree, traffic_named(console.mirror, "Enemy"));
    assert_string_equal(listed(console.mirror, tree, "Enemy"), "Enemy 0 600 30");
    words_free(&tree.open_types);
}

TEST(rows_go_after_an_idle_minute_or_with_their_type)
{
    play(3, count_a_tick, 1000);
    pt_agent_remove_type(agent, ENEMY);
    play(3, NULL, 10);
    assert_string_equal(by(BY_FIELD), "Chest.hp 0 0 0; " REST " 100 10 -1");
    play(58, NULL, 10);
    assert_int_equal(id_map_count(&console.mirror->traffic.rows), 0);
    assert_caveat(BY_KIND, "no traffic by packet kind");
}

TEST(history_is_sampled_each_second_and_survives_a_keyframe)
{
    enum { LAST = MIRROR_HISTORY_SECONDS - 1 };
    play(5, NULL, 0);
    play(4, count_a_tick, 1000);
    session_mirror *copy = mirror_copy(console.mirror);
    const float *history = traffic_named(copy, "snapshot")->history;
    assert_true(history[LAST] == 800 && history[LAST - 5] == 0 && history[LAST - 20] < 0);
    assert_true(traffic_find(copy, TRAFFIC_REST_ID(BY_KIND))->history[LAST] == 300);
    assert_true(traffic_find(copy, TRAFFIC_PEER_ID(mika))->history[LAST] == 1100);
    assert_string_equal(listed(copy, (traffic_scope){.group = BY_KIND}, NULL),
                        "snapshot 0 800 10; " REST " 100 200 -1");
    mirror_destroy(copy);
}

static void count_every_field(void)
{
    for (int type = 2; type < 22; type++)
        for (size_t field = 0; field < PT_MAX_FIELDS; field++)
            pt_agent_count_field(agent, type, field, PT_OUTGOING, 1, 1);
}

TEST(rows_are_bounded_and_the_excess_is_in_the_rest)
{
    char names[PT_MAX_FIELDS][16], name[16];
    pt_field fields[PT_MAX_FIELDS];
    for (int i = 0; i < PT_MAX_FIELDS; i++) {
        snprintf(names[i], sizeof names[i], "f%d", i);
        fields[i] = (pt_field){.name = names[i], .kind = PT_INT};
    }
    for (int i = 1; i <= PT_MAX_PACKET_KINDS; i++) {
        snprintf(name, sizeof name, "T%d", i);
        assert_int_equal(pt_agent_add_packet_kind(agent, name), i < PT_MAX_PACKET_KINDS ? i : -1);
        require(i > 20 || pt_agent_add_type(agent, name, fields, PT_MAX_FIELDS, NULL) > 0);
    }
    assert_int_equal(pt_agent_add_packet_kind(agent, "snapshot"), snapshot);
    play(3, count_every_field, 20 * PT_MAX_FIELDS * 10);
    assert_int_equal(id_map_count(&console.mirror->traffic.rows), 20 + TRAFFIC_MAX_FIELD_ROWS);
    const mirror_traffic *rest = traffic_find(console.mirror, TRAFFIC_REST_ID(BY_FIELD));
    assert_true(traffic_rates_of(console.mirror, rest).out_bytes ==
                (20 * PT_MAX_FIELDS - TRAFFIC_MAX_FIELD_ROWS) * 10);
}

TEST(mistaken_calls_count_nothing_and_are_logged)
{
    static const char *const reasons[] = {"is NULL, empty or", "7 is not from", "-3 is not a type",
                                          "no field 2 in type 0"};
    const mirror_feed *events = &console.mirror->events;
    play(2, NULL, 0);
    pt_id before = events->last;
    assert_int_equal(pt_agent_add_packet_kind(agent, REST), -1);
    pt_agent_count_kind(agent, 7, PT_OUTGOING, 1, 1);
    pt_agent_count_type(agent, -3, PT_OUTGOING, 1, 1);
    pt_agent_count_field(agent, ENEMY, 2, PT_OUTGOING, 1, 1);
    play(2, NULL, 0);
    assert_int_equal(id_map_count(&console.mirror->traffic.rows), 0);
    assert_int_equal(events->last, before + COUNT(reasons));
    for (size_t i = 0; i < COUNT(reasons); i++)
        assert_contains(mirror_feed_find(events, before + 1 + i)->text, reasons[i]);
}

TEST(a_table_that_an_older_session_lacks_is_not_waited_for)
{
    uint8_t space[32];
    pt_writer out = pt_writer_over(space, sizeof space);
    draft welcome = message_begin(&out, ADMIN_WELCOME);
    put_uint(welcome, WELCOME_INCARNATION, 1);
    console.config.write(console.mirror, space, out.size);
    session_mirror *copy = mirror_copy(console.mirror);
    assert_int_equal(copy->synced, TABLE_BIT(TABLE_TRAFFIC));
    assert_int_equal(copy->lacking, TABLE_BIT(TABLE_TRAFFIC));
    assert_caveat(BY_TYPE, "older peertop");
    assert_caveat(BY_PEER, "");
    mirror_destroy(copy);
}

int main(void)
{
#define WITH_AGENT(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        WITH_AGENT(each_grouping_adds_up_to_the_sessions_traffic),
        WITH_AGENT(more_than_the_links_carried_is_scaled_down_and_says_so),
        WITH_AGENT(without_link_figures_the_rest_is_unknown),
        WITH_AGENT(a_period_ends_when_the_link_figures_arrive),
        WITH_AGENT(a_tree_has_fields_under_open_types_and_where_a_filter_finds_them),
        WITH_AGENT(rows_go_after_an_idle_minute_or_with_their_type),
        WITH_AGENT(history_is_sampled_each_second_and_survives_a_keyframe),
        WITH_AGENT(rows_are_bounded_and_the_excess_is_in_the_rest),
        WITH_AGENT(mistaken_calls_count_nothing_and_are_logged),
        WITH_AGENT(a_table_that_an_older_session_lacks_is_not_waited_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
