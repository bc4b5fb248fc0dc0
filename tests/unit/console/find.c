/* Searching a history: how a query is read, and which moments it finds. */
#include "support/unit.h"

#include "base/rng.h"
#include "console/find/finder.h"
#include "history/history_capture.h"
#include "support/offline_mirror.h"

enum { CHEST, ENEMY, STEP_MS = 250 };

typedef struct world {
    offline_mirror fed;
    history_capture capture;
    pt_agent *agent;
} world;

static void tick(world *self)
{
    self->fed.now_ms += STEP_MS;
    pt_agent_update(self->agent, (uint64_t)self->fed.now_ms);
}

static void start_game(world *self)
{
    static const pt_field fields[] = {{.name = "hp", .kind = PT_INT}};
    pt_agent_config config = pt_agent_defaults();
    config.session = "game";
    self->agent = agent_create_offline(&config, &self->fed.config, NULL);
    require(self->agent);
    assert_int_equal(pt_agent_add_type(self->agent, "Chest", fields, 1, NULL), CHEST);
    assert_int_equal(pt_agent_add_type(self->agent, "Enemy", fields, 1, NULL), ENEMY);
}

/* A short span makes a keyframe of every tenth moment. With no size limit, none is dropped. */
static void world_open(world *self)
{
    offline_mirror_open(&self->fed);
    history_capture_start(&self->capture, self->fed.mirror, 100 * STEP_MS, 0);
    start_game(self);
}

static void world_close(world *self)
{
    pt_agent_destroy(self->agent);
    history_capture_stop(&self->capture);
    mirror_destroy(self->fed.mirror);
}

static void put(world *self, int type, pt_id id, pt_id owner, int64_t hp)
{
    pt_value value = pt_int(hp);
    require(pt_agent_set_record(self->agent, id, type, owner, &value));
}

static pt_id join(world *self, const char *name)
{
    pt_id peer = pt_agent_add_peer(self->agent, 0, NULL, "udp");
    require(pt_agent_set_peer_name(self->agent, peer, name));
    return peer;
}

static finder *search(world *self, const char *line, size_t limit)
{
    find_query query;
    pt_error error;
    if (!find_query_parse(line, self->fed.mirror, &query, &error))
        fail_msg("%s: %s", line, error.text);
    finder *found =
        finder_start(&query, &(finder_config){.own = &self->capture.past, .limit = limit});
    while (finder_is_running(found))
        finder_update(found);
    return found;
}

static void assert_finds(world *self, const char *line, const char *expected)
{
    finder *found = search(self, line, 100);
    buffer texts = {0};
    for (size_t i = 0; i < found->matches.count; i++) {
        buffer_separate(&texts, "; ");
        buffer_puts(&texts, found->matches.items[i].text);
    }
    assert_string_equal(found->stage == FIND_DONE ? buffer_text(&texts) : found->error.text,
                        expected);
    buffer_free(&texts);
    finder_free(found);
}

TEST(the_names_in_a_query_choose_its_subject)
{
    static const char *const cases[][2] = {
        {"Mika", "events with Mika"},
        {"kind=leave name=Mika", "events with kind=leave name=Mika"},
        {"peer = 3", "events with peer = 3"},
        {"\"rtt>3 --since x\"", "events with \"rtt>3 --since x\""},
        {"  type=Chest --since -1h hp=0 ", "records where type=Chest hp=0"},
        {"hp < 5", "records where hp < 5"},
        {"rtt > 150 ms", "peers where rtt > 150 ms"},
        {"name=Mika hp=0", "peers where name=Mika hp=0"},
        {"rrt>300", "peers where rrt>300"},
        {"gone", "removed records"},
        {"Player \"Mika O'Neil\"", "events about the player Mika O'Neil"},
        {"rtt > 5 kB", "rtt takes"},
        {"rtt>200 rtt<100", "it can never match"},
        {"player", "player needs a name"},
        {"Mika --since", "--since needs a time"},
        {"--until end", "say what to find"}};
    world game;
    world_open(&game);
    tick(&game);
    for (size_t i = 0; i < COUNT(cases); i++) {
        find_query query;
        pt_error error;
        bool ok = find_query_parse(cases[i][0], game.fed.mirror, &query, &error);
        assert_contains(ok ? query.reading : error.text, cases[i][1]);
        find_query_free(&query);
    }
    world_close(&game);
}

TEST(a_session_is_asked_only_for_what_can_match)
{
    static const struct {
        const char *line, *type;
        unsigned tables;
        pt_id record;
    } cases[] = {{"player Mika", "", TABLE_BIT(TABLE_EVENTS), 0},
                 {"rtt>300", "", TABLE_BIT(TABLE_PEERS), 0},
                 {"type=chest hp=0", "Chest", TABLE_BIT(TABLE_RECORDS), 0},
                 {"type=Chest or hp=0", "", TABLE_BIT(TABLE_RECORDS), 0},
                 {"not type=Chest", "", TABLE_BIT(TABLE_RECORDS), 0},
                 {"removed id=7", "", TABLE_BIT(TABLE_RECORDS), 7},
                 {"owner=Mika", "", TABLE_BIT(TABLE_RECORDS) | TABLE_BIT(TABLE_PEERS), 0}};
    world game;
    world_open(&game);
    tick(&game);
    for (size_t i = 0; i < COUNT(cases); i++) {
        find_query query;
        require(find_query_parse(cases[i].line, game.fed.mirror, &query, NULL));
        assert_int_equal(query.span.tables, cases[i].tables);
        assert_int_equal(query.span.record, cases[i].record);
        assert_string_equal(query.span.type, cases[i].type);
        find_query_free(&query);
    }
    world_close(&game);
}

TEST(a_player_is_found_after_leaving_and_not_confused_with_the_next_to_have_the_id)
{
    world game;
    world_open(&game);
    pt_id mika = join(&game, "Mika");
    join(&game, "Mika Two");
    tick(&game);
    pt_agent_event(game.agent, "loot", mika, "found gold");
    pt_agent_event(game.agent, "hit", 0, "an orc hit MIKA");
    pt_agent_event(game.agent, "hit", 0, "an orc hit Mikael");
    put(&game, CHEST, 7, mika, 5);
    for (int i = 0; i < 25; i++)
        tick(&game);
    pt_agent_remove_peer(game.agent, mika);
    tick(&game);
    pt_agent_remove_record(game.agent, 7);
    put(&game, CHEST, 8, 0, 5);
    tick(&game);
    pt_agent_destroy(game.agent);
    start_game(&game);
    pt_agent_event(game.agent, "loot", mika, "found silver");
    tick(&game);
    tick(&game);
    assert_finds(&game, "player mika", "Mika joined; found gold; an orc hit MIKA; Mika left");
    assert_finds(&game, "kind=loot", "found gold; found silver");
    assert_finds(&game, "removed owner=Mika", "Chest 7 was removed: hp 5");
    assert_finds(&game, "removed id=8", "Chest 8 was there until a restart");
    world_close(&game);
}

TEST(what_held_before_the_search_began_is_marked)
{
    world game;
    world_open(&game);
    put(&game, CHEST, 1, 0, 0);
    put(&game, CHEST, 2, 0, 9);
    for (int i = 0; i < 40; i++) {
        if (i == 8 || i == 32)
            put(&game, CHEST, i == 8 ? 2 : 3, 0, 0);
        tick(&game);
    }
    assert_finds(&game, "hp=0",
                 "Chest 1, already at the start: hp 0; Chest 2: hp 0; Chest 3: hp 0");
    assert_finds(&game, "hp=0 id>1 --since +5s",
                 "Chest 2, already at the start: hp 0; Chest 3: hp 0");
    assert_finds(&game, "hp=0 id>1 --until +5s", "Chest 2: hp 0");
    assert_finds(&game, "hp=0 --since end --until start", "--until start is before --since end");
    pt_agent_event(game.agent, "late", 0, "told in the next moment");
    tick(&game);
    assert_finds(&game, "kind=late --until +9s", "");
    game.fed.now_ms += 750;
    pt_agent_event(game.agent, "late", 0, "at the limit");
    tick(&game);
    tick(&game);
    assert_finds(&game, "limit --until 2023-11-14T22:13:31.000Z", "at the limit");
    finder *found = search(&game, "hp=0", 2);
    assert_true(found->matches.overflowed && found->matches.count == 2);
    finder_free(found);
    world_close(&game);
}

TEST(a_value_that_ends_within_its_moment_points_to_the_moment_before)
{
    world game;
    world_open(&game);
    put(&game, CHEST, 1, 0, 9);
    tick(&game);
    tick(&game);
    int64_t before_ms = game.fed.now_ms;
    put(&game, CHEST, 1, 0, 0);
    tick(&game);
    uint8_t space[32];
    pt_writer writer = pt_writer_over(space, sizeof space);
    draft gone = message_begin(&writer, ADMIN_GONE);
    put_uint(gone, ROWS_TABLE, TABLE_RECORDS);
    put_uint(gone, ROWS_ID, 1);
    game.fed.config.write(game.fed.config.user, space, writer.size);
    assert_finds(&game, "hp=0", "Chest 1: hp 0, for an instant");
    finder *found = search(&game, "hp=0", 1);
    assert_int_equal(found->matches.items[0].moment_ms, before_ms);
    finder_free(found);
    world_close(&game);
}

enum { IDS = 6, ABSENT = -1, MOMENTS = 300 };

typedef struct expected {
    int64_t time_ms[IDS + 1][MOMENTS];
    size_t count[IDS + 1];
} expected;

static void assert_times(world *game, const char *line, const expected *wanted)
{
    size_t seen[IDS + 1] = {0};
    finder *found = search(game, line, 10000);
    assert_true(found->matches.count > 10);
    for (size_t i = 0; i < found->matches.count; i++) {
        const find_match *one = &found->matches.items[i];
        assert_int_equal(one->time_ms, wanted->time_ms[one->id][seen[one->id]++]);
    }
    assert_memory_equal(seen, wanted->count, sizeof seen);
    finder_free(found);
}

/* Odd ids are chests. Each moment changes a record at most once. */
TEST(random_games_match_a_model_across_keyframes)
{
    for (uint64_t seed = 1; seed <= 5; seed++) {
        static expected zeroed, removed;
        int64_t hp[IDS + 1] = {ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT};
        rng random = {seed};
        world game;
        memset(&zeroed, 0, sizeof zeroed);
        memset(&removed, 0, sizeof removed);
        world_open(&game);
        for (int moment = 0; moment < MOMENTS; moment++) {
            for (pt_id id = 1; id <= IDS; id++) {
                int64_t next = rng_below(&random, 3) ? hp[id] : (int64_t)rng_below(&random, 4) - 1;
                if (next == ABSENT)
                    pt_agent_remove_record(game.agent, id);
                else
                    put(&game, id % 2 ? CHEST : ENEMY, id, 0, next);
                if (id % 2 && next == 0 && hp[id] != 0)
                    zeroed.time_ms[id][zeroed.count[id]++] = game.fed.now_ms + STEP_MS;
                if (next == ABSENT && hp[id] > 0)
                    removed.time_ms[id][removed.count[id]++] = game.fed.now_ms + STEP_MS;
                hp[id] = next;
            }
            tick(&game);
        }
        assert_times(&game, "type=Chest hp=0", &zeroed);
        assert_times(&game, "removed hp>0", &removed);
        world_close(&game);
    }
}

TEST(a_long_search_goes_in_steps_and_can_be_cancelled)
{
    world game;
    find_query query;
    world_open(&game);
    for (int moment = 0; moment < 100; moment++) {
        for (pt_id id = 1; id <= 500; id++)
            put(&game, CHEST, id, 0, moment);
        tick(&game);
    }
    require(find_query_parse("id=1 (hp=1 or hp=99)", game.fed.mirror, &query, NULL));
    finder *found = finder_start(&query, &(finder_config){.own = &game.capture.past, .limit = 9});
    finder_update(found);
    assert_true(finder_is_running(found));
    assert_in_range(finder_percent(found), 1, 50);
    finder_cancel(found);
    finder_update(found);
    assert_int_equal(found->stage, FIND_CANCELLED);
    assert_int_equal(found->matches.count, 1);
    finder_free(found);
    world_close(&game);
}

/* The dashboard reads its own history after the session's, and the two overlap. */
TEST(a_second_history_adds_only_what_the_first_lacked)
{
    static const char *const lines[] = {"hp=0", "kind=hit"};
    world game;
    world_open(&game);
    for (int i = 0; i < 40; i++) {
        put(&game, CHEST, 1, 0, i % 4);
        if (i % 4 == 0)
            pt_agent_event(game.agent, "hit", 0, "again");
        tick(&game);
    }
    for (size_t i = 0; i < COUNT(lines); i++) {
        find_query query;
        match_list found = {.limit = 100};
        history shorter = game.capture.past;
        shorter.count /= 2;
        require(find_query_parse(lines[i], game.fed.mirror, &query, NULL));
        scan reader = {.query = &query, .matches = &found, .to_ms = INT64_MAX};
        while (!scan_read(&reader, &shorter, 1))
            continue;
        assert_in_range(found.count, 1, 9);
        scan_switch(&reader);
        while (!scan_read(&reader, &game.capture.past, 1))
            continue;
        assert_int_equal(found.count, 10);
        scan_free(&reader);
        match_list_free(&found);
        find_query_free(&query);
    }
    world_close(&game);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_names_in_a_query_choose_its_subject),
        cmocka_unit_test(a_session_is_asked_only_for_what_can_match),
        cmocka_unit_test(
            a_player_is_found_after_leaving_and_not_confused_with_the_next_to_have_the_id),
        cmocka_unit_test(what_held_before_the_search_began_is_marked),
        cmocka_unit_test(a_value_that_ends_within_its_moment_points_to_the_moment_before),
        cmocka_unit_test(random_games_match_a_model_across_keyframes),
        cmocka_unit_test(a_long_search_goes_in_steps_and_can_be_cancelled),
        cmocka_unit_test(a_second_history_adds_only_what_the_first_lacked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
