/* Desync reports: their bounds, on a clock that the test moves, and their files. */
#include "relay/report_writer.h"
#include "os/fs.h"
#include "relay/desync_report.h"
#include "storage/json_file.h"
#include "support/testbed.h"

static report_outcome file_report(report_writer *writer, int number, uint64_t now_ms)
{
    assert_null(report_writer_refusal(writer, now_ms));
    report_writer_start(writer, 7, json_pack("{s:i}", "number", number), now_ms);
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
    report_writer *writer = report_writer_open("./bounds/new");
    uint64_t now_ms = 0;
    for (int i = 0; i < 8; i++, now_ms += 60000) {
        if (i > 0)
            assert_skipped(writer, now_ms - 1, "60 s");
        assert_non_null(file_report(writer, i, now_ms).path);
    }
    assert_skipped(writer, 100 * now_ms, "at most 8");
    assert_int_equal(writer->written, 8);
    assert_int_equal(writer->skipped, 8);
    assert_int_equal(files_in("./bounds/new"), 8);
    report_writer_close(writer);
}

TEST(one_is_written_at_a_time_and_closing_waits_for_it)
{
    report_writer *writer = report_writer_open("./single");
    report_writer_start(writer, 7, json_object(), 0);
    assert_skipped(writer, 600000, "being written");
    report_writer_close(writer);
    assert_int_equal(files_in("./single"), 1);
}

TEST(a_later_run_leaves_an_earlier_runs_report)
{
    report_writer *first = report_writer_open("./runs");
    report_writer *second = report_writer_open("./runs");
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
    report_writer *writer = report_writer_open("./plain/reports");
    report_outcome outcome = file_report(writer, 1, 0);
    assert_null(outcome.path);
    assert_contains(outcome.error.text, "./plain");
    assert_int_equal(writer->written, 0);
    report_writer_close(writer);
}

TEST(a_partial_report_says_why_and_keeps_a_value_that_is_no_number)
{
    testbed *s = testbed_open(1, 2);
    relay_config config;
    require(relay_config_init(&config, NULL) && relay_config_resolve(&config, NULL));
    pt_field speed = {"speed", PT_FLOAT, NULL};
    pt_difference found = {3, "Thing", 9, &speed, pt_float(1.5), pt_float(strtod("nan", NULL))};
    pt_desync desync = {.peer = testbed_join(s, "Ana")->id,
                        .differences = &found,
                        .count = 1,
                        .partial = PT_PARTIAL_TOO_MANY,
                        .why_partial = "more fields differ"};
    json_t *report = desync_report_build(&config, s->session, &desync);
    char *text = json_dumps(report, 0);
    require(text);
    assert_contains(text, "\"partial\": true, \"why_partial\": \"more fields differ\"");
    assert_contains(text, "\"field\": \"speed\", \"here\": 1.5, \"there\": \"nan\"");
    free(text);
    json_decref(report);
    relay_config_free(&config);
    testbed_close(s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reports_are_a_minute_apart_and_at_most_eight),
        cmocka_unit_test(one_is_written_at_a_time_and_closing_waits_for_it),
        cmocka_unit_test(a_later_run_leaves_an_earlier_runs_report),
        cmocka_unit_test(a_folder_that_cannot_be_made_is_named),
        cmocka_unit_test(a_partial_report_says_why_and_keeps_a_value_that_is_no_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
