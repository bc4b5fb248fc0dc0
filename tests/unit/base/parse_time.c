/* Dates, times of day and UTC offsets as people type them. */
#include "support/unit.h"

#include "base/parse_time.h"

TEST(fields_fill_a_struct_tm)
{
    struct tm time = {0};
    assert_string_equal(parse_time_fields("2026-3-09T 7:05:60.5", "%Y-%m-%dT%H:%M:%S", &time),
                        ".5");
    assert_int_equal(time.tm_year, 126);
    assert_int_equal(time.tm_mon, 2);
    assert_int_equal(time.tm_mday, 9);
    assert_int_equal(time.tm_hour, 7);
    assert_int_equal(time.tm_min, 5);
    assert_int_equal(time.tm_sec, 60);
}

TEST(fields_that_are_missing_or_out_of_range_do_not_match)
{
    static const char *const texts[] = {"",           "2026",       "2026-",
                                        "2026-00-01", "2026-13-01", "2026-01-32",
                                        "2026/01/01", "-1-01-01",   "20260-01-01"};
    struct tm time = {0};
    for (size_t i = 0; i < COUNT(texts); i++)
        assert_null(parse_time_fields(texts[i], "%Y-%m-%d", &time));
    assert_null(parse_time_fields("24:00", "%H:%M", &time));
}

static long offset_of(const char *text)
{
    long seconds = -1;
    assert_string_equal(parse_utc_offset(text, &seconds), "");
    return seconds;
}

TEST(an_offset_has_four_spellings)
{
    long seconds;
    assert_int_equal(offset_of("Z"), 0);
    assert_int_equal(offset_of(" +02"), 7200);
    assert_int_equal(offset_of("+0530"), 19800);
    assert_int_equal(offset_of("-03:30"), -12600);
    assert_null(parse_utc_offset("+2", &seconds));
    assert_null(parse_utc_offset("+02:3", &seconds));
    assert_null(parse_utc_offset("+02:60", &seconds));
    assert_null(parse_utc_offset("02:00", &seconds));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_fill_a_struct_tm),
        cmocka_unit_test(fields_that_are_missing_or_out_of_range_do_not_match),
        cmocka_unit_test(an_offset_has_four_spellings)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
