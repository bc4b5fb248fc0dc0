/* The demo's file, and its session's life. */
#include "cli/demo/demo_config.h"
#include "cli/demo/demo_session.h"
#include "config/builtin.h"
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
    demo_session *first = demo_session_start(&error);
    demo_session *second = demo_session_start(&error);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_canonical_form_of_the_built_in_file_means_the_same),
        cmocka_unit_test(a_bad_demo_file_is_refused_with_its_cause),
        cmocka_unit_test(a_second_demo_takes_the_next_name_and_both_stay_on_loopback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
