/* Which names a PEER argument matches. */
#include "support/unit.h"

#include "wire/peer_ref.h"

static bool matches(const char *typed, const char *name)
{
    peer_ref ref = peer_ref_parse(typed);
    return peer_ref_matches(&ref, 9, name);
}

TEST(case_is_ignored_in_every_script)
{
    static const char *const alike[][2] = {
        {"mika", "MIKA"},      {"élodie", "ÉLODIE"},     {"дмитрий", "ДМИТРИЙ"},
        {"արամ", "ԱՐԱՄ"},      {"ｍｉｋａ", "ＭＩＫＡ"}, {"οδυσσεύς", "ΟΔΥΣΣΕΎΣ"},
        {"straße", "STRASSE"}, {"ışık", "IŞIK"},         {"𐐨", "𐐀"},
        {"a\xff", "A\xff"}};
    for (size_t i = 0; i < COUNT(alike); i++) {
        assert_true(matches(alike[i][0], alike[i][1]));
        assert_true(matches(alike[i][1], alike[i][0]));
    }
    assert_true(matches("name:élodie", "ÉLODIE"));
}

TEST(nothing_but_case_is_ignored)
{
    static const char *const unlike[][2] = {{"elodie", "ÉLODIE"}, {"mik", "MIKA"},
                                            {"a-b", "a_b"},       {"stras", "straß"},
                                            {"a", "а"},           {"\xfe", "\xff"}};
    for (size_t i = 0; i < COUNT(unlike); i++) {
        assert_false(matches(unlike[i][0], unlike[i][1]));
        assert_false(matches(unlike[i][1], unlike[i][0]));
    }
}

static bool is_ambiguous(const char *typed, size_t least, const char *name, pt_error *error)
{
    words line;
    require(words_split(typed, &line, NULL));
    bool result = peer_ref_is_ambiguous(&line, least, 1, 2, name, error);
    words_free(&line);
    return result;
}

TEST(a_peer_and_the_words_after_it_may_spell_another_name)
{
    pt_error error;
    assert_true(is_ambiguous("kick Ash Birch go away", 1, "Ash Birch", &error));
    assert_contains(error.text, "kick id:1 Birch go away;");
    assert_contains(error.text, "kick id:2 go away");
    assert_true(is_ambiguous("kick ash \"birch go away\"", 1, "ASH  BIRCH", NULL));
    assert_true(is_ambiguous("kick \"Ash Birch\" Jr", 1, "Ash Birch Jr", NULL));
    assert_true(is_ambiguous("kick 1 Up", 1, "1 Up", NULL));
    assert_true(is_ambiguous("ban Ash 1h 2h", 2, "Ash 1h", NULL));

    assert_false(is_ambiguous("ban Ash 1h", 2, "Ash 1h", NULL));
    assert_false(is_ambiguous("kick Ash", 1, "Ash Birch", NULL));
    assert_false(is_ambiguous("kick Ash Birches", 1, "Ash Birch", NULL));
    assert_false(is_ambiguous("kick Ash Birch", 1, "Ash Birch Jr", NULL));
    assert_false(is_ambiguous("kick Ash Birch", 1, "Ash ", NULL));
    assert_false(is_ambiguous("kick name:Ash Birch", 1, "Ash Birch", NULL));
    assert_false(is_ambiguous("kick id:1 Birch", 1, "id:1 Birch", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(case_is_ignored_in_every_script),
        cmocka_unit_test(nothing_but_case_is_ignored),
        cmocka_unit_test(a_peer_and_the_words_after_it_may_spell_another_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
