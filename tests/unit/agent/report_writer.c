/* Desync reports: their bounds, on a clock that the test moves, and their files. */
#include "agent/reports/report_writer.h"
#include "os/fs.h"
#include "peertop/agent.h"
#include "session/server/replication/desync_report.h"
#include "support/testbed.h"

static report_outcome file_report(report_writer *writer, int number, uint64_t now_ms)
{
    assert_null(report_writer_refusal(writer, now_ms));
    char text[64];
    snprintf(text, sizeof text, "{\"trigger\": {}, \"differences\": [], \"number\": %d}", number);
    report_writer_start(writer, 7, text, now_ms);
    report_outcome outcome;
    require(report_writer_collect(writer, true, &outcome));
    return outcome;
}

static void assert_skipped(report_writer *writer, uint64_t now_ms, const char *cause)
{
    const char *why = report_writer_refusal(writer, now_ms);
    require(why);
    assert_contains(why, cause);
}

static size_t files_in(const char *folder)
{
    words names = {0};
    assert_true(os_list_dir(folder, &names));
    size_t count = names.count;
    words_free(&names);
    return count;
}

TEST(reports_are_a_minute_apart_and_at_most_eight)
{
    report_writer *writer = &(report_writer){.folder = "./bounds/new", .session = "s"};
    uint64_t now_ms = 0;
    for (int i = 0; i < 8; i++, now_ms += 60000) {
        if (i > 0)
            assert_skipped(writer, now_ms - 1, "60 s");
        assert_non_null(file_report(writer, i, now_ms).path);
    }
    assert_skipped(writer, 100 * now_ms, "at most 8");
    assert_int_equal(writer->written, 8);
    assert_int_equal(files_in("./bounds/new"), 8);
    report_writer_close(writer);
}

TEST(one_is_written_at_a_time_and_closing_waits_for_it)
{
    report_writer *writer = &(report_writer){.folder = "./single", .session = "s"};
    report_writer_start(writer, 7, "{\"trigger\": {}, \"differences\": []}", 0);
    assert_skipped(writer, 600000, "being written");
    report_writer_close(writer);
    assert_int_equal(files_in("./single"), 1);
}

TEST(a_later_run_leaves_an_earlier_runs_report)
{
    report_writer *first = &(report_writer){.folder = "./runs", .session = "s"};
    report_writer *second = &(report_writer){.folder = "./runs", .session = "s"};
    report_outcome earlier = file_report(first, 1, 0);
    assert_int_equal(file_report(second, 2, 0).peer, 7);
    json_t *kept = json_file_read(earlier.path, REPORT_FORMAT, NULL);
    assert_int_equal(json_integer_value(json_object_get(kept, "number")), 1);
    assert_int_equal(files_in("./runs"), 2);
    json_decref(kept);
    report_writer_close(first);
    report_writer_close(second);
}

TEST(a_folder_that_cannot_be_made_is_named)
{
    require(os_replace_file("./plain", "", 0, NULL));
    report_writer *writer = &(report_writer){.folder = "./plain/reports", .session = "s"};
    report_outcome outcome = file_report(writer, 1, 0);
    assert_null(outcome.path);
    assert_contains(outcome.error.text, "./plain");
    assert_int_equal(writer->written, 0);
    report_writer_close(writer);
}

TEST(a_partial_report_says_why_and_keeps_a_value_that_is_no_number)
{
    testbed *s = testbed_open(1, 2);
    pt_field speed = {"speed", PT_FLOAT, NULL};
    pt_difference found = {3, "Thing", 9, &speed, pt_float(1.5), pt_float(strtod("nan", NULL))};
    pt_desync desync = {.peer = testbed_join(s, "Ana")->id,
                        .differences = &found,
                        .count = 1,
                        .partial = PT_PARTIAL_TOO_MANY,
                        .why_partial = "more fields differ"};
    char *text = desync_report_text(s->session, &desync, NULL, 0);
    require(text);
    assert_contains(text, "\"partial\":true,\"why_partial\":\"more fields differ\"");
    assert_contains(text, "\"field\":\"speed\",\"here\":1.5,\"there\":\"nan\"");
    free(text);
    testbed_close(s);
}

static pt_agent *open_agent(const char *state_dir)
{
    pt_agent_config config = {.session = "linked", .admin = "127.0.0.1:0", .state_dir = state_dir};
    pt_agent *agent = pt_agent_create(&config, NULL);
    require(agent);
    return agent;
}

static void read_only_report(const char *folder, buffer *out)
{
    words names = {0};
    require(os_list_dir(folder, &names) && names.count == 1);
    char *path = text_format("%s/%s", folder, names.items[0]);
    require(os_read_file(path, REPORT_MAX_BYTES, out, NULL));
    free(path);
    words_free(&names);
}

TEST(a_linked_game_gets_reports_with_one_call_and_they_name_a_withdrawn_record)
{
    testbed *s = testbed_open(1, 2);
    pt_agent *agent = open_agent("./linked");
    require(pt_session_attach_agent(s->session, agent, NULL));
    require(pt_agent_keep_reports(agent, "./linked-reports", NULL));
    test_player *ana = testbed_join(s, "Ana");
    pt_id thing = pt_session_add_record(s->session, THING, 0, NULL);
    testbed_run(s, 100);
    link_simulate(ana->conn, &(pt_conditions){.latency_ms = 400});
    pt_player_corrupt(ana->player, thing, FIXED_FIELD, pt_int(9));
    const server_peer *peer = id_map_find(&s->session->peers, ana->id);
    for (int ticks = 0; !peer->desync_diff && ticks < 1000; ticks++)
        testbed_run(s, TESTBED_TICK_MS);
    pt_session_remove_record(s->session, thing);
    testbed_run(s, 100);
    testbed_close(s);
    pt_agent_destroy(agent);
    buffer text = {0};
    read_only_report("./linked-reports", &text);
    assert_contains(buffer_text(&text), "\"name\": \"linked\"");
    assert_contains(buffer_text(&text), "\"type\": \"Thing\",\n      \"only\": \"there\"");
    buffer_free(&text);
}

TEST(a_divergence_does_not_quote_an_address)
{
    pt_field address = {"address", PT_TEXT, NULL};
    pt_schema *schema = pt_schema_create();
    pt_schema_add_type(schema, &(pt_schema_type){.name = "Door", .fields = &address, .count = 1},
                       NULL);
    testbed *s = testbed_open_game(1, schema, pt_session_defaults());
    test_player *ana = testbed_join(s, "Ana");
    pt_id door = pt_session_add_record(s->session, 0, 0, NULL);
    testbed_run(s, 100);
    pt_player_corrupt(ana->player, door, 0, pt_text("192.0.2.1"));
    testbed_run(s, 3000);
    pt_session_event events[PT_RECENT_EVENTS];
    size_t count = pt_session_recent_events(s->session, events, COUNT(events));
    assert_contains(events[count - 1].text, "address is hidden here, hidden there");
    testbed_close(s);
}

TEST(the_public_calls_refuse_what_they_cannot_use_and_store_no_address)
{
    pt_error error;
    assert_false(pt_agent_keep_reports(NULL, NULL, &error));
    assert_contains(error.text, "`agent` is NULL");
    assert_false(pt_agent_wants_report(NULL, 1));
    pt_agent_add_report(NULL, 1, "{}");
    pt_agent *agent = open_agent("./own");
    assert_false(pt_agent_wants_report(agent, 1));
    assert_false(pt_agent_keep_reports(agent, "", NULL));
    assert_true(pt_agent_keep_reports(agent, "./own-reports", NULL));
    assert_false(pt_agent_keep_reports(agent, NULL, NULL));
    const char *const texts[] = {NULL, "[", "{}",
                                 "{\"trigger\": {}, \"differences\": [{\"field\": \"Address\", "
                                 "\"here\": \"192.0.2.1\"}]}"};
    for (size_t i = 0; i < COUNT(texts); i++) {
        pt_agent_destroy(agent);
        agent = open_agent("./own");
        require(pt_agent_keep_reports(agent, "./own-reports", NULL));
        pt_agent_add_report(agent, 1, texts[i]);
        assert_false(pt_agent_wants_report(agent, 1));
    }
    pt_agent_destroy(agent);
    buffer text = {0};
    read_only_report("./own-reports", &text);
    assert_contains(buffer_text(&text), "\"here\": \"hidden\"");
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reports_are_a_minute_apart_and_at_most_eight),
        cmocka_unit_test(one_is_written_at_a_time_and_closing_waits_for_it),
        cmocka_unit_test(a_later_run_leaves_an_earlier_runs_report),
        cmocka_unit_test(a_folder_that_cannot_be_made_is_named),
        cmocka_unit_test(a_partial_report_says_why_and_keeps_a_value_that_is_no_number),
        cmocka_unit_test(a_linked_game_gets_reports_with_one_call_and_they_name_a_withdrawn_record),
        cmocka_unit_test(a_divergence_does_not_quote_an_address),
        cmocka_unit_test(the_public_calls_refuse_what_they_cannot_use_and_store_no_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
