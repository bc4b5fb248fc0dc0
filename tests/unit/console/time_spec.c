/* Times on the nights that the clocks change. */
#include "support/unit.h"

#include <time.h>

#include "console/text/format.h"
#include "console/text/time_spec.h"

#define NEW_YORK "EST5EDT,M3.2.0,M11.1.0"
#define BACK INT64_C(1793512800)    /* 2026-11-01 06:00 UTC */
#define FORWARD INT64_C(1772953200) /* 2026-03-08 07:00 UTC */

static void use_zone(const char *zone)
{
    setenv("TZ", zone, 1);
    tzset();
}

/* Parses a time in a recording that covers `span` seconds on each side of a clock change. Returns
 * the seconds after the change. */
static int64_t find(const char *text, int64_t change, int64_t span, pt_error *error)
{
    block only = {.first_ms = (change - span) * 1000, .last_ms = (change + span) * 1000};
    int64_t time_ms;
    if (!time_spec_in_recording(text, &(history){.blocks = &only, .count = 1}, &time_ms, error))
        return INT64_MIN;
    return time_ms / 1000 - change;
}

TEST(a_time_that_came_twice_is_the_one_in_the_recording)
{
    pt_error error;
    use_zone(NEW_YORK);
    assert_int_equal(find("01:00:03", BACK, 6, NULL), 3);
    assert_int_equal(find("01:59:57", BACK, 6, NULL), -3);
    assert_int_equal(find("2026-11-01 01:00:03", BACK, 6, NULL), 3);
    assert_int_equal(find("2026-11-01 01:59:57", BACK, 6, NULL), -3);
    find("01:30", BACK, 6, &error);
    assert_contains(error.text, "from 2026-11-01 01:59:54-04:00 to 2026-11-01 01:00:06-05:00");
    use_zone("LHST-10:30LHDT-11,M10.1.0,M4.1.0"); /* back by half an hour, on 2026-04-05 */
    assert_int_equal(find("01:30:03", 1775314800, 6, NULL), 3);
    assert_int_equal(find("01:59:57", 1775314800, 6, NULL), -3);
}

TEST(where_both_are_in_it_the_later_is_meant_unless_an_offset_says)
{
    use_zone(NEW_YORK);
    assert_int_equal(find("01:30", BACK, 7200, NULL), 1800);
    assert_int_equal(find("01:30-04:00", BACK, 7200, NULL), -1800);
    assert_int_equal(find("01:30:00 -0500", BACK, 7200, NULL), 1800);
    assert_int_equal(find("2026-11-01 01:30:00-04:00", BACK, 7200, NULL), -1800);
    assert_int_equal(find("05:30Z", BACK, 7200, NULL), -1800);
}

TEST(a_time_that_was_skipped_is_refused)
{
    pt_error error;
    use_zone(NEW_YORK);
    assert_int_equal(find("01:59:57", FORWARD, 6, NULL), -3);
    assert_int_equal(find("03:00:03", FORWARD, 6, NULL), 3);
    assert_int_equal(find("02:00:03", FORWARD, 6, &error), INT64_MIN);
    assert_contains(error.text, "the clocks went forward");
    assert_int_equal(find("2026-03-08 02:30", FORWARD, 86400, NULL), INT64_MIN);
    assert_int_equal(find("02:30", FORWARD, 86400, NULL), 84600);
}

TEST(only_times_near_a_change_show_their_offset)
{
    buffer text = {0};
    use_zone(NEW_YORK);
    for (int64_t hours = -3; hours <= 3; hours += 2) {
        format_clock(&text, (BACK + hours * 3600) * 1000);
        buffer_puts(&text, " ");
    }
    assert_string_equal(text.data, "23:00:00 01:00:00-04:00 02:00:00-05:00 04:00:00 ");
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_time_that_came_twice_is_the_one_in_the_recording),
        cmocka_unit_test(where_both_are_in_it_the_later_is_meant_unless_an_offset_says),
        cmocka_unit_test(a_time_that_was_skipped_is_refused),
        cmocka_unit_test(only_times_near_a_change_show_their_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
