/* The errors for a mistaken pt_agent_answer(), and for a state folder that cannot be used. */
#include "base/buffer.h"
#include "peertop/agent.h"
#include "support/unit.h"

static void keep_line(void *user, pt_log_level level, const char *line)
{
    (void)level;
    buffer_printf(user, "%s\n", line);
}

TEST(an_answer_with_no_agent_text_or_call_does_nothing)
{
    bool (*answer)(pt_agent *, pt_id, pt_outcome, const char *, ...) = pt_agent_answer;
    bool (*progress)(pt_agent *, pt_id, const char *, ...) = pt_agent_progress;
    buffer log = {0};
    pt_agent_config config = {.admin = "127.0.0.1:0", .log = keep_line, .user = &log};
    pt_agent *agent = pt_agent_create(&config, NULL);
    require(agent);
    assert_false(answer(NULL, 1, PT_DONE, "done") || progress(NULL, 1, "soon"));
    assert_false(answer(agent, 0, PT_DONE, "for nobody"));
    assert_null(strstr(buffer_text(&log), "refused"));
    assert_false(answer(agent, 1, PT_DONE, NULL) || progress(agent, 1, NULL));
    assert_false(answer(agent, 7, PT_DONE, "done"));
    assert_contains(buffer_text(&log), "pt_agent_progress was refused: the text is NULL");
    assert_contains(buffer_text(&log), "pt_agent_answer was refused: call 7 has ended");
    pt_agent_destroy(agent);
    buffer_free(&log);
}

TEST(an_error_about_the_folder_names_a_field_and_no_flag)
{
    static const char *const cases[][3] = {{"one", NULL, "pt_agent_config.session"},
                                           {"no/good", NULL, "pt_agent_config.session"},
                                           {"two", "taken", "pt_agent_config.state_dir"},
                                           {"two", "taken/lock/x", "pt_agent_config.state_dir"}};
    pt_agent_config config = {.session = "one", .admin = "127.0.0.1:0", .state_dir = "taken"};
    pt_agent *first = pt_agent_create(&config, NULL);
    require(first);
    for (size_t i = 0; i < COUNT(cases); i++) {
        pt_error error;
        config.session = cases[i][0];
        config.state_dir = cases[i][1];
        assert_null(pt_agent_create(&config, &error));
        assert_contains(error.text, cases[i][2]);
        assert_null(strstr(error.text, " --"));
    }
    pt_agent_destroy(first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_answer_with_no_agent_text_or_call_does_nothing),
        cmocka_unit_test(an_error_about_the_folder_names_a_field_and_no_flag)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
