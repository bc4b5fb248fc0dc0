/* The demo's file, and its session's life. */
#include "bot/congestion.h"
#include "cli/demo/demo_config.h"
#include "cli/demo/demo_session.h"
#include "config/builtin.h"
#include "coop/game.h"
#include "os/fs.h"
#include "session/schema/schema_file.h"
#include "storage/local_sessions.h"
#include "support/unit.h"

static bool check_text(const char *text, buffer *canonical, pt_error *error)
{
    ini_file file;
    require(ini_read_text("my.ini", text, strlen(text), &file, error));
    bool ok = demo_config_check(&file, canonical, error);
    ini_free(&file);
    return ok;
}

TEST(the_canonical_form_of_the_built_in_file_means_the_same)
{
    ini_file file;
    pt_error error;
    buffer first = {0};
    buffer second = {0};
    require(builtin_read("demo.ini", &file, &error));
    assert_true(demo_config_check(&file, &first, &error));
    assert_contains(buffer_text(&first), "[bot Mika]\nslot = 2\n");
    assert_true(check_text(buffer_text(&first), &second, &error));
    assert_string_equal(buffer_text(&first), buffer_text(&second));
    ini_free(&file);
    buffer_free(&first);
    buffer_free(&second);
}

TEST(a_bad_demo_file_is_refused_with_its_cause)
{
    pt_error error;
    buffer unused = {0};
    assert_false(check_text("[demo]\n[bot Ana]\nlatancy = 5\n", &unused, &error));
    assert_contains(error.text, "my.ini:3: unknown key \"latancy\"");
    assert_false(check_text("[demo]\n", &unused, &error));
    assert_contains(error.text, "at least one [bot NAME]");
    assert_false(check_text("[demo]\nmax_peers = 1\n[bot A]\n[bot B]\n", &unused, &error));
    assert_contains(error.text, "there are 2 bots");
}

TEST(a_second_demo_takes_the_next_name_and_both_stay_on_loopback)
{
    pt_error error;
    local_session found;
    const demo_flags flags = {.bots = -1};
    demo_session *first = demo_session_start(&flags, &error);
    demo_session *second = demo_session_start(&flags, &error);
    require(first && second);
    assert_string_equal(demo_session_name(first), "demo");
    assert_string_equal(demo_session_name(second), "demo-2");
    assert_int_equal(demo_session_players(first), 5);
    require(local_find("demo-2", &found));
    assert_true(found.running);
    assert_contains(found.address, "127.0.0.1:");
    demo_session_stop(first);
    demo_session_stop(second);
    require(local_find("demo-2", &found));
    assert_false(found.running);
}

TEST(a_number_of_bots_replaces_the_visitors_and_tcp_links_are_not_degraded)
{
    ini_file file;
    demo_config config;
    require(builtin_read("demo.ini", &file, NULL) && demo_config_read(&file, &config, NULL));
    require(demo_config_apply(&config, &(demo_flags){.bots = 12, .transport = 1}, NULL));
    assert_int_equal(config.bot_count, 12);
    assert_int_equal(config.max_peers, 12);
    assert_string_equal(config.bots[4].name, "Noor");
    assert_string_equal(config.bots[5].name, "bot-6");
    for (size_t i = 0; i < config.bot_count; i++) {
        assert_int_equal(config.bots[i].config.slot, i);
        assert_true(config.bots[i].join_after < 0 && config.bots[i].config.latency == 0);
    }
    demo_config_free(&config);
    ini_free(&file);
}

TEST(congestion_triples_a_link_once_in_each_period)
{
    const congestion link = {.usual = {.latency_ms = 20, .jitter_ms = 10, .loss_pct = 40},
                             .every_seconds = 30};
    assert_int_equal(congestion_at(&link, 19000).latency_ms, 20);
    assert_int_equal(congestion_at(&link, 22500).latency_ms, 40);
    assert_int_equal(congestion_at(&link, 55000).jitter_ms, 30);
    assert_true(congestion_at(&link, 25000).loss_pct == 100);
    assert_int_equal(congestion_at(&link, 31000).latency_ms, 20);
}

TEST(only_the_demo_has_rules_for_chests_and_gold)
{
    coop_game game;
    ini_file file;
    buffer text = {0};
    require(coop_open_demo(&game, 5, NULL));
    for (size_t i = 0; i < GAME_FIELDS; i++)
        assert_true(game.fields[i] >= 0);
    coop_close(&game);
    require(builtin_read("demo-schema.ini", &file, NULL) && schema_check(&file, &text, NULL));
    require(os_replace_file("./schema.ini", text.data, text.size, NULL));
    require(coop_open(&game, "./schema.ini", NULL));
    assert_true(game.types[GAME_CHEST] < 0 && game.fields[PLAYER_GOLD] < 0);
    coop_close(&game);
    buffer_free(&text);
    ini_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_canonical_form_of_the_built_in_file_means_the_same),
        cmocka_unit_test(a_bad_demo_file_is_refused_with_its_cause),
        cmocka_unit_test(a_second_demo_takes_the_next_name_and_both_stay_on_loopback),
        cmocka_unit_test(a_number_of_bots_replaces_the_visitors_and_tcp_links_are_not_degraded),
        cmocka_unit_test(congestion_triples_a_link_once_in_each_period),
        cmocka_unit_test(only_the_demo_has_rules_for_chests_and_gold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
