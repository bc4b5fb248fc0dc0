/* Address ranges as people type them. */
#include "support/unit.h"

#include "net/address_range.h"

static address_range parsed(const char *text)
{
    address_range range;
    assert_true(address_range_parse(text, &range, NULL));
    return range;
}

static bool contains(const char *outer, const char *inner)
{
    address_range ranges[] = {parsed(outer), parsed(inner)};
    return address_range_contains(&ranges[0], &ranges[1]);
}

TEST(each_range_has_one_spelling)
{
    static const char *const cases[][2] = {{"192.0.2.1", "192.0.2.1"},
                                           {"192.0.2.1/32", "192.0.2.1"},
                                           {"192.0.2.1:7777", "192.0.2.1"},
                                           {"192.0.2.77/27", "192.0.2.64/27"},
                                           {"9.9.9.9/0", "0.0.0.0/0"},
                                           {"::ffff:192.0.2.1", "192.0.2.1"},
                                           {"::FFFF:c000:201/120", "192.0.2.0/24"},
                                           {"2001:DB8:0:1:2::3", "2001:db8:0:1::/64"},
                                           {"[2001:db8::1]:7777", "2001:db8::/64"},
                                           {"2001:db8::1/128", "[2001:db8::1]"},
                                           {"[2001:db8::1]", "[2001:db8::1]"},
                                           {"2001:db8:ffff::/33", "2001:db8:8000::/33"},
                                           {"100::/8", "100::/8"}, /* not a caller's name */
                                           {"::1", "[::1]"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[ADDRESS_SIZE];
        address_range range = parsed(cases[i][0]);
        address_range_format(&range, text);
        assert_string_equal(text, cases[i][1]);
    }
}

TEST(anything_else_is_refused)
{
    static const char *const cases[] = {"",
                                        "/8",
                                        "[]",
                                        "192.0.2",
                                        "192.0.2.*",
                                        "192.0.2.256",
                                        "192.0.2.1/",
                                        "192.0.2.1/33",
                                        "192.0.2.1/-1",
                                        "192.0.2.1/8/8",
                                        "192.0.2.1:x",
                                        "192.0.2.1/4294967304",
                                        "2001:db8::/129",
                                        "::ffff:192.0.2.1/24",
                                        "example.org"};
    address_range range;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_false(address_range_parse(cases[i], &range, NULL));
}

TEST(a_range_contains_only_its_own_family)
{
    assert_true(contains("192.0.2.64/27", "192.0.2.95") && contains("::/0", "2001:db8::1"));
    assert_false(contains("192.0.2.64/27", "192.0.2.96"));
    assert_false(contains("192.0.2.0/27", "192.0.2.0/24"));
    assert_false(contains("::/0", "192.0.2.1") || contains("0.0.0.0/0", "::1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_range_has_one_spelling),
                                       cmocka_unit_test(anything_else_is_refused),
                                       cmocka_unit_test(a_range_contains_only_its_own_family)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
