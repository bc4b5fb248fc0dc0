/* Inputs, snapshots, the clock and the pace. */
#include <math.h>

#include "peertop/exchange.h"
#include "support/testbed.h"

enum { STREAM = 5 };

/* What a snapshot holds. The thing moves one unit each second. */
typedef struct view {
    double place;
    uint64_t inputs;
} view;

static struct {
    view truth;
    int steps, snapshots, player_steps;
    bool silent;
} world;

static void step(void *user, double seconds)
{
    world.truth.place += user ? 0 : seconds;
    ++*(user ? &world.player_steps : &world.steps);
}

static void take(void *user, pt_id peer, uint64_t sequence, pt_bytes input)
{
    (void)user, (void)peer;
    assert_int_equal(sequence, ++world.truth.inputs);
    assert_int_equal(input.size, sequence % (PT_MAX_INPUT + 1));
    assert_true(input.size == 0 || *(const uint8_t *)input.data == (uint8_t)sequence);
}

static size_t write_view(void *user, pt_id peer, void *out)
{
    (void)user, (void)peer;
    world.snapshots++;
    *(view *)out = world.truth;
    return world.silent ? 0 : sizeof(view);
}

static testbed *begin(pt_conditions conditions)
{
    testbed *scene = testbed_open(3, 2);
    test_player *who = testbed_connect(scene, testbed_player_config("p"));
    memset(&world, 0, sizeof world);
    scene->now_ms = 1000000;
    require(pt_session_set_pace(scene->session, &(pt_pace){.step = step}, NULL) &&
            pt_session_add_input_stream(scene->session, &(pt_input_stream){STREAM, take}, NULL) &&
            pt_session_add_snapshot_stream(scene->session,
                                           &(pt_snapshot_stream){STREAM, write_view}, NULL) &&
            pt_player_set_pace(who->player, &(pt_pace){.step = step, .user = who}, NULL) &&
            pt_player_add_input_stream(who->player, STREAM, NULL) &&
            pt_player_add_snapshot_stream(who->player, STREAM, 100, NULL));
    assert_true(pt_player_server_time(who->player) < 0);
    assert_int_equal(pt_player_sample(who->player, STREAM, 0).how, PT_SAMPLE_NONE);
    link_simulate(who->conn, &conditions);
    testbed_run(scene, 5000);
    require(who->id);
    return scene;
}

static uint64_t send_input(pt_player *player, uint64_t sequence)
{
    uint8_t data[PT_MAX_INPUT] = {(uint8_t)sequence};
    return pt_player_send_input(player, STREAM, (pt_bytes){data, sequence % (PT_MAX_INPUT + 1)});
}

static double place_of(pt_sample sample)
{
    const view *from = sample.from.data, *to = sample.to.data;
    require(from && to);
    return from->place + (to->place - from->place) * sample.fraction;
}

TEST(inputs_arrive_once_and_in_order_and_snapshots_acknowledge_them)
{
    testbed *scene = begin((pt_conditions){150, 80, 30});
    pt_player *player = scene->players[0].player;
    for (uint64_t sequence = 1; sequence <= 600; sequence++) {
        assert_int_equal(send_input(player, sequence), sequence);
        world.silent = sequence % 20 < 10;
        testbed_run(scene, TESTBED_TICK_MS);
        const view *newest = pt_player_sample(player, STREAM, INFINITY).to.data;
        require(newest);
        assert_int_equal(pt_player_acknowledged(player, STREAM, STREAM), newest->inputs);
    }
    world.silent = true; /* frames with no payload then acknowledge them */
    testbed_run(scene, 2000);
    for (uint64_t sequence = 601; sequence <= 600 + PT_MAX_OPEN_INPUTS; sequence++)
        assert_true(send_input(player, sequence));
    assert_false(send_input(player, 0));
    testbed_run(scene, 4000);
    assert_int_equal(world.truth.inputs, 600 + PT_MAX_OPEN_INPUTS);
    testbed_close(scene);
}

TEST(the_clock_agrees_and_never_goes_back_and_samples_say_how_they_were_made)
{
    testbed *scene = begin((pt_conditions){120, 40, 10});
    pt_player *player = scene->players[0].player;
    double time_ms = 0;
    for (int tick = 0; tick < 1000; tick++) {
        testbed_run(scene, TESTBED_TICK_MS);
        assert_true(pt_player_server_time(player) > time_ms);
        time_ms = pt_player_server_time(player);
        assert_true(fabs(time_ms - pt_session_time(scene->session)) < 25);
        pt_sample sample = pt_player_sample(player, STREAM, time_ms - 300);
        assert_int_equal(sample.how, PT_SAMPLE_INTERPOLATED);
        assert_true(fabs(place_of(sample) * 1000 - (time_ms - 300)) < 0.01);
    }
    pt_sample held = pt_player_sample(player, STREAM, time_ms + 5000);
    double newest_ms = place_of(held) * 1000;
    pt_sample guessed = pt_player_sample(player, STREAM, newest_ms + 90);
    assert_int_equal(held.how, PT_SAMPLE_HELD);
    assert_int_equal(guessed.how, PT_SAMPLE_EXTRAPOLATED);
    assert_true(fabs(place_of(guessed) * 1000 - (newest_ms + 90)) < 0.01);
    assert_int_equal(pt_player_sample(player, STREAM, newest_ms + 110).how, PT_SAMPLE_HELD);
    assert_int_equal(pt_player_sample(player, STREAM, 0).how, PT_SAMPLE_HELD);
    testbed_close(scene);
}

TEST(the_pace_follows_the_clock_however_often_the_game_polls)
{
    static const int polls_ms[] = {1, 8, 25, 500};
    for (size_t i = 0; i < COUNT(polls_ms); i++) {
        testbed *scene = begin((pt_conditions){0});
        world.steps = world.snapshots = world.player_steps = 0;
        for (int poll = 0; poll < 2000 / polls_ms[i]; poll++) {
            pt_session_update(scene->session, scene->now_ms += (uint64_t)polls_ms[i]);
            pt_player_update(scene->players[0].player, scene->now_ms);
        }
        assert_int_equal(world.steps, 120);
        assert_int_equal(world.player_steps, 120);
        assert_int_equal(world.snapshots, MIN(60, 2000 / polls_ms[i]));
        pt_session_update(scene->session, scene->now_ms + 3000);
        assert_int_equal(world.steps, 180);
        testbed_close(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inputs_arrive_once_and_in_order_and_snapshots_acknowledge_them),
        cmocka_unit_test(the_clock_agrees_and_never_goes_back_and_samples_say_how_they_were_made),
        cmocka_unit_test(the_pace_follows_the_clock_however_often_the_game_polls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
