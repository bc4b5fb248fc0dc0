/* Requests complete exactly once, whatever the link and the other side do. */
#include "base/rng.h"
#include "peertop/exchange.h"
#include "support/testbed.h"

enum { ECHO = 7, UPWARD, UNKNOWN_THERE, MOST = 4000, PLAYERS = 3 };

typedef struct ticket {
    bool accepted, rejected_there;
    int handled, completed;
    pt_ending ending;
} ticket;

typedef struct deferred {
    pt_player *player; /* NULL on the session's side */
    pt_question question;
    uint32_t number;
} deferred;

static struct {
    testbed *scene;
    rng random;
    ticket tickets[MOST];
    uint32_t issued;
    deferred later[MOST];
    size_t later_count;
    bool inside; /* a call that makes a request, which must not complete it */
} world;

static uint32_t number_in(pt_bytes payload)
{
    require(payload.size == sizeof(uint32_t));
    return *(const uint32_t *)payload.data;
}

static bool answer(const deferred *owed, bool reject)
{
    pt_session *session = world.scene->session;
    const pt_question *asked = &owed->question;
    pt_bytes payload = {&owed->number, sizeof owed->number};
    if (owed->player)
        return reject ? pt_player_reject(owed->player, asked->id, "no")
                      : pt_player_reply(owed->player, asked->id, payload);
    return reject ? pt_session_reject(session, asked->peer, asked->id, "no")
                  : pt_session_reply(session, asked->peer, asked->id, payload);
}

static void settle(const deferred *owed)
{
    bool reject = rng_below(&world.random, 4) == 0;
    world.tickets[owed->number].rejected_there = reject;
    answer(owed, reject);
    assert_false(answer(owed, !reject));
}

static void handle(void *user, const pt_question *question)
{
    deferred owed = {user, *question, number_in(question->payload)};
    uint32_t dice = rng_below(&world.random, 100);
    world.tickets[owed.number].handled++;
    assert_int_equal(question->peer == 0, user != NULL);
    if (dice < 50)
        settle(&owed);
    else if (dice < 85)
        world.later[world.later_count++] = owed;
    else if (dice == 85 && !user)
        pt_session_kick(world.scene->session, question->peer, "for asking");
}

static void ask(test_player *who, bool from_session);

static void done(void *user, const pt_completion *result)
{
    ticket *own = user;
    assert_false(world.inside);
    own->completed++;
    own->ending = result->ending;
    if (result->ending == PT_REPLIED)
        assert_int_equal(number_in(result->payload), own - world.tickets);
    else
        assert_true(*result->error);
    if (rng_below(&world.random, 8) == 0)
        ask(&world.scene->players[rng_below(&world.random, PLAYERS)], true);
}

static void ask(test_player *who, bool from_session)
{
    uint32_t number = world.issued++;
    require(number < MOST);
    pt_query query = {ECHO,
                      {&number, sizeof number},
                      100 + rng_below(&world.random, 900),
                      done,
                      &world.tickets[number]};
    world.inside = true;
    world.tickets[number].accepted =
        from_session ? pt_session_request(world.scene->session, who->id, &query, NULL)
                     : pt_player_request(who->player, &query, NULL);
    world.inside = false;
}

static test_player *dial(void)
{
    test_player *who = testbed_connect(world.scene, testbed_player_config("p"));
    pt_method echo = {ECHO, PT_EITHER_WAY, handle, who->player};
    require(pt_player_add_method(who->player, &echo, NULL));
    require(pt_player_add_method(who->player, &(pt_method){UPWARD, PT_TO_SESSION}, NULL));
    require(pt_player_add_method(who->player, &(pt_method){UNKNOWN_THERE, PT_TO_SESSION}, NULL));
    return who;
}

static void begin(uint64_t seed)
{
    memset(&world, 0, sizeof world);
    world.random.state = seed;
    world.scene = testbed_open(seed, 16);
    memory_net_set_remote(world.scene->net, true);
    require(pt_session_add_method(world.scene->session, &(pt_method){ECHO, PT_EITHER_WAY, handle},
                                  NULL));
    require(pt_session_add_method(world.scene->session, &(pt_method){UPWARD, PT_TO_SESSION}, NULL));
}

static void replace(test_player *who)
{
    for (size_t i = world.later_count; i-- > 0;)
        if (world.later[i].player == who->player)
            world.later[i] = world.later[--world.later_count];
    testbed_destroy_player(who);
    link_simulate(dial()->conn, &(pt_conditions){80, 60, 15});
}

static void inject_faults(test_player *who)
{
    uint32_t dice = rng_below(&world.random, 400);
    if (dice == 0 || pt_player_state(who->player) == PT_PLAYER_CLOSED)
        replace(who);
    else if (dice == 1)
        pt_player_leave(who->player);
    else if (dice == 2)
        pt_session_kick(world.scene->session, who->id, NULL);
    else if (dice == 3)
        link_simulate(who->conn, &(pt_conditions){.loss_pct = 100});
}

TEST(each_request_completes_exactly_once_under_loss_and_disconnects)
{
    int endings[PT_DISCONNECTED + 1] = {0};
    for (uint64_t seed = 1; seed <= 6; seed++) {
        begin(seed);
        for (int i = 0; i < PLAYERS; i++)
            link_simulate(dial()->conn, &(pt_conditions){80, 60, 15});
        for (int tick = 0; tick < 1500; tick++) {
            test_player *who = &world.scene->players[rng_below(&world.random, PLAYERS)];
            inject_faults(who);
            ask(who, rng_below(&world.random, 2));
            if (world.later_count && rng_below(&world.random, 4) == 0)
                settle(&world.later[--world.later_count]);
            testbed_run(world.scene, TESTBED_TICK_MS);
        }
        testbed_close(world.scene);
        for (const ticket *one = world.tickets; one < world.tickets + world.issued; one++) {
            assert_int_equal(one->completed, one->accepted);
            assert_in_range(one->handled, 0, one->accepted);
            if (one->accepted && one->ending <= PT_REJECTED)
                assert_true(one->handled && one->rejected_there == (one->ending == PT_REJECTED));
            endings[one->ending] += one->accepted;
        }
    }
    for (size_t i = 0; i < COUNT(endings); i++)
        assert_true(endings[i] > 50);
}

static pt_completion seen[4];
static size_t seen_count;

static void remember(void *user, const pt_completion *result)
{
    (void)user;
    seen[seen_count++ % COUNT(seen)] = *result;
}

static test_player *begin_with_one(void)
{
    begin(1);
    test_player *who = dial();
    testbed_run(world.scene, 500);
    seen_count = 0;
    return who;
}

TEST(mistakes_are_named_and_what_a_callback_got_outlasts_it)
{
    static uint8_t large[PT_MAX_PAYLOAD + 1];
    test_player *who = begin_with_one();
    pt_session *session = world.scene->session;
    pt_error error;
    assert_false(pt_session_add_method(session, &(pt_method){99, PT_TO_PLAYER}, &error));
    assert_contains(error.text, "before the first update");
    assert_false(pt_session_request(session, who->id, &(pt_query){UPWARD}, &error));
    assert_contains(error.text, "only the other way");
    assert_false(pt_session_request(session, 99, &(pt_query){ECHO}, &error));
    assert_contains(error.text, "not a player");
    assert_false(pt_player_request(who->player, &(pt_query){ECHO, {large, sizeof large}}, &error));
    assert_contains(error.text, "at most 32768");
    pt_query query = {UNKNOWN_THERE, {large, PT_MAX_PAYLOAD}, .done = remember};
    assert_true(pt_player_request(who->player, &query, NULL));
    while (seen_count == 0)
        testbed_run(world.scene, TESTBED_TICK_MS);
    assert_int_equal(seen[0].ending, PT_REJECTED);
    assert_contains(seen[0].error, "no such method");
    int accepted = 0;
    for (int i = 0; i < 300; i++)
        accepted += pt_player_request(who->player, &(pt_query){UPWARD}, &error) != 0;
    assert_int_equal(accepted, PT_MAX_OPEN_REQUESTS);
    testbed_close(world.scene);
}

TEST(a_timeout_counts_from_the_update_that_sends_the_request)
{
    test_player *who = begin_with_one();
    uint64_t now_ms = world.scene->now_ms + 2000;
    assert_true(pt_player_request(who->player,
                                  &(pt_query){UPWARD, .timeout_ms = 300, .done = remember}, NULL));
    pt_player_update(who->player, now_ms);
    pt_player_update(who->player, now_ms + 299);
    assert_int_equal(seen_count, 0);
    pt_player_update(who->player, now_ms + 300);
    assert_int_equal(seen_count, 1);
    assert_int_equal(seen[0].ending, PT_TIMED_OUT);
    testbed_close(world.scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_request_completes_exactly_once_under_loss_and_disconnects),
        cmocka_unit_test(mistakes_are_named_and_what_a_callback_got_outlasts_it),
        cmocka_unit_test(a_timeout_counts_from_the_update_that_sends_the_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
