/* Durations as people type them. */
#include "support/unit.h"

#include "base/parse.h"

TEST(every_unit_and_sums_of_them)
{
    static const struct {
        const char *text;
        uint64_t seconds;
    } cases[] = {{"90s", 90},          {"3m", 180},      {"2H", 7200},       {"7d", 604800},
                 {"2w", 1209600},      {"1mo", 2592000}, {"1MO", 2592000},   {"1y", 31536000},
                 {"1d12h", 129600},    {"0h30m", 1800},  {"1mo1m", 2592060}, {"30s1m", 90},
                 {"100y", 3153600000}, {"forever", 0}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        uint64_t seconds = 1;
        assert_true(parse_duration(cases[i].text, &seconds, NULL));
        assert_int_equal(seconds, cases[i].seconds);
    }
}

TEST(a_capital_m_is_refused_with_both_readings)
{
    uint64_t seconds;
    pt_error error;
    assert_false(parse_duration("3M", &seconds, &error));
    assert_contains(error.text, "3m for minutes, or 3mo for months");
    assert_false(parse_duration("1Y6M2D", &seconds, &error));
    assert_contains(error.text, "1Y6m2D for minutes, or 1Y6mo2D for months");
}

TEST(anything_else_is_refused_with_examples)
{
    static const char *const cases[] = {"",       "30",   "1h30", "h",    "0m",          "1h1h",
                                        "1h 30m", "1.5h", "-1h",  "101y", "9999999999y", "3mon",
                                        "Mika",   "1d,",  "1\xff"};
    for (size_t i = 0; i < COUNT(cases); i++) {
        uint64_t seconds;
        pt_error error;
        assert_false(parse_duration(cases[i], &seconds, &error));
        assert_contains(error.text, "like 30m");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_unit_and_sums_of_them),
                                       cmocka_unit_test(a_capital_m_is_refused_with_both_readings),
                                       cmocka_unit_test(anything_else_is_refused_with_examples)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
