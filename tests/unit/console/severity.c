/* An event's severity, and filtering by it. */
#include "support/unit.h"

#include "base/util.h"
#include "console/filter/review.h"
#include "console/text/severity.h"

static const char *severity_of(const char *kind, const char *text, const char *detail,
                               const char *value)
{
    pt_pair pair = {.name = detail, .value = pt_text(value)};
    mirror_event event = {.kind = (char *)kind,
                          .text = (char *)text,
                          .details = {.items = &pair, .count = detail != NULL}};
    return severity_name(event_severity(&event));
}

TEST(the_kind_and_the_details_decide)
{
    assert_string_equal(severity_of("join", "", NULL, NULL), "good");
    assert_string_equal(severity_of("leave", "", NULL, NULL), "info");
    assert_string_equal(severity_of("leave", "", "cause", "Left"), "info");
    assert_string_equal(severity_of("leave", "", "cause", "Timeout"), "warning");
    assert_string_equal(severity_of("disconnected", "", "cause", "TransportError"), "error");
    assert_string_equal(severity_of("command", "", "result", "done"), "info");
    assert_string_equal(severity_of("command", "", "result", "denied"), "warning");
    assert_string_equal(severity_of("command", "", "result", "failed"), "error");
    assert_string_equal(severity_of("diverged", "", NULL, NULL), "error");
    assert_string_equal(severity_of("sync", "", NULL, NULL), "info");
    assert_string_equal(severity_of("Error", "", NULL, NULL), "error");
    assert_string_equal(severity_of("chat", "the server is on fire", NULL, NULL), "info");
}

TEST(a_recovery_is_not_shown_as_trouble)
{
    assert_string_equal(severity_of("upstream", "the server is not answering", NULL, NULL),
                        "error");
    assert_string_equal(severity_of("upstream", "the server is answering again", NULL, NULL),
                        "good");
    assert_string_equal(severity_of("accounts", "the accounts are saved again", NULL, NULL),
                        "good");
}

TEST(a_game_states_its_own)
{
    assert_string_equal(severity_of("chat", "", "severity", "WARN"), "warning");
    assert_string_equal(severity_of("refused", "", "severity", "info"), "info");
    assert_string_equal(severity_of("refused", "", "severity", "purple"), "warning");
}

TEST(a_filter_compares_severities_by_rank)
{
    static const struct {
        const char *text, *passes; /* for chat, join, refused and diverged */
    } cases[] = {{"severity=warning", "..x."},
                 {"severity >= Warning", "..xx"},
                 {"severity<good", "x..."},
                 {"severity!=info", ".xxx"},
                 {"severity~err", "...x"}};
    static char *const kinds[] = {"chat", "join", "refused", "diverged"};
    pt_error error;
    for (size_t i = 0; i < COUNT(cases); i++) {
        filter *only = filter_parse(ROWS_EVENTS, cases[i].text, NULL);
        char passes[] = "....";
        assert_non_null(only);
        for (size_t j = 0; j < COUNT(kinds); j++)
            if (filter_matches(
                    only, &(cell_source){.row = &(mirror_event){.kind = kinds[j], .text = ""}}))
                passes[j] = 'x';
        assert_string_equal(passes, cases[i].passes);
        filter_free(only);
    }
    filter *misspelt = filter_parse(ROWS_EVENTS, "severity>=warnig", NULL);
    assert_int_equal(filter_first_finding(misspelt, NULL, &error), FILTER_IMPOSSIBLE);
    assert_contains(error.text, "info, good, warning or error, never \"warnig\"");
    filter_free(misspelt);
}

static bool passes(row_kind kind, const char *text, const void *row)
{
    static const session_mirror empty;
    filter *only = filter_parse(kind, text, NULL);
    assert_non_null(only);
    bool passed = filter_matches(only, &(cell_source){.session = &empty, .row = row});
    filter_free(only);
    return passed;
}

TEST(a_games_own_severity_or_link_can_still_be_compared)
{
    pt_pair pair = {.name = "severity", .value = pt_text("high")};
    mirror_event event = {.kind = "cheat", .text = "", .details = {.items = &pair, .count = 1}};
    mirror_peer peer = {.details = event.details, .link.rtt_ms = 200};
    assert_true(passes(ROWS_EVENTS, "severity=high", &event));
    assert_false(passes(ROWS_EVENTS, "severity!=high", &event));
    pair.value = pt_int(7);
    assert_true(passes(ROWS_EVENTS, "severity>5", &event));
    assert_false(passes(ROWS_EVENTS, "severity>8", &event));
    pair.value = pt_text("fatal");
    assert_true(passes(ROWS_EVENTS, "severity>=warning", &event));

    assert_true(passes(ROWS_PEERS, "link=slow", &peer));
    pair = (pt_pair){.name = "link", .value = pt_text("wifi")};
    assert_true(passes(ROWS_PEERS, "link=wifi", &peer));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_kind_and_the_details_decide),
        cmocka_unit_test(a_recovery_is_not_shown_as_trouble),
        cmocka_unit_test(a_game_states_its_own),
        cmocka_unit_test(a_filter_compares_severities_by_rank),
        cmocka_unit_test(a_games_own_severity_or_link_can_still_be_compared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
