/* The filter language, on a roster of the test's own. */
#include "support/unit.h"

#include <time.h>

#include "base/rng.h"
#include "console/filter/review.h"

enum { PEERS = 6, LOSS_STEPS = 12, RTT_STEP = 50, RTT_STEPS = 6 };

static session_mirror session = {.status.time_ms = 1772399051000}; /* 2026-03-01T21:04:11Z */
static mirror_peer peers[PEERS];

static int set_up(void **state)
{
    static char *const names[PEERS] = {"ÉLODIE", "Mika (2)", "||Orc||", "did not :)", "or", NULL};
    static const double rtts[PEERS] = {2, 150, 184.2, 1100, 40, PT_UNKNOWN};
    static const double losses[PEERS] = {0, 9.52, 0, 0, 6, PT_UNKNOWN};
    static pt_pair lag = {"input_lag_ms", {.kind = PT_INT, .as.integer = 250}};
    (void)state;
    for (size_t i = 0; i < PEERS; i++) {
        peers[i] = (mirror_peer){.entry.id = i + 1,
                                 .name = names[i],
                                 .slot = (int32_t)i,
                                 .host = i == 0,
                                 .state = i == 5 ? PT_PEER_CONNECTING : PT_PEER_CONNECTED,
                                 .transport = i == 1 ? "ws" : "udp",
                                 .link = {.rtt_ms = rtts[i],
                                          .loss_pct = losses[i],
                                          .in_bytes_per_s = 1010.0 * (double)i},
                                 .joined_uptime_ms = -1,
                                 .joined_ms = session.status.time_ms - (int64_t)i * 1800000};
        require(id_map_add(&session.peers, &peers[i].entry));
    }
    peers[2].simulated = "100 ms of latency";
    peers[3].details = (pairs){&lag, 1};
    setenv("TZ", "UTC", 1);
    tzset();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    for (size_t i = 0; i < PEERS; i++)
        id_map_remove(&session.peers, &peers[i].entry);
    return 0;
}

static filter *parse(const char *text)
{
    pt_error error;
    filter *parsed = filter_parse(ROWS_PEERS, text, &error);
    if (!parsed)
        fail_msg("%s: %s", text, error.text);
    return parsed;
}

/* Each case is a filter, and the ids that it matches. */
static void expect_matches(const char *const cases[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char ids[PEERS + 1] = "";
        filter *parsed = parse(cases[i][0]);
        for (size_t j = 0; j < PEERS; j++)
            if (filter_matches(parsed, &(cell_source){.session = &session, .row = &peers[j]}))
                ids[strlen(ids)] = (char)('1' + j);
        filter_free(parsed);
        if (strcmp(ids, cases[i][1]) != 0)
            fail_msg("%s matches \"%s\", not \"%s\"", cases[i][0], ids, cases[i][1]);
    }
}

TEST(keywords_and_brackets_work_as_they_read)
{
    static const char *const cases[][2] = {
        {"rtt > 150 and loss >= 0", "34"},
        {"rtt > 150 or loss > 5", "2345"},
        {"rtt>150||loss>5", "2345"},
        {"rtt>=150&& loss==0", "34"},
        {"id=1 OR id=2 AND loss>5", "12"},
        {"(id=1 or id=2) loss>5", "2"},
        {"Not (rtt>100 or id=1)", "56"},
        {"not rtt>100 and not id=1", "56"},
        {"!(id>2)||!name~o", "126"},
        {"((id=1))or(id=3)", "13"},
        {"( rtt > 1 s )", "4"},
        {"(name~(2) or élodie)", "12"},
        {"mika or orc", "23"},
        {"not not mika", "2"},
        {"name !~ o", "2"},
        {"rtt ≥ 150 id≠3", "24"},
        {"name='did not :)' or name=or", "45"},
        {"", "123456"},
    };
    expect_matches(cases, COUNT(cases));
}

TEST(units_are_converted)
{
    static const char *const cases[][2] = {
        {"rtt > 150 ms", "34"},     {"rtt>150ms", "34"},           {"rtt > 0.15 S", "34"},
        {"rtt >= 1.1s", "4"},       {"rtt = 184 ms", "3"},         {"rtt=184ms", "3"},
        {"rtt > \"150 ms\"", "34"}, {"loss > 5%", "25"},           {"loss > 5 % mika", "2"},
        {"in > 4 kB/s", "56"},      {"in >= 1KiB", "3456"},        {"in < 16 kbit/s", "12"},
        {"time >= 90 min", "456"},  {"time = 1h 30 min", "4"},     {"time < 1h30m", "123"},
        {"time > 1:30:00", "56"},   {"input_lag_ms > 0.2 s", "4"}, {"rtt > 1 s > 0", ""},
    };
    expect_matches(cases, COUNT(cases));
}

TEST(the_keys_of_the_json_are_names)
{
    static const char *const cases[][2] = {
        {"ping > 150", "34"},
        {"RTT_MS > 150 ms", "34"},
        {"loss_pct > 5 jitter_ms = 0", "25"},
        {"in_bytes_per_s > 5000 out_bytes_per_s = 0", "6"},
        {"host = true", "1"},
        {"simulated = yes", "3"},
        {"simulated != null", "3"},
        {"simulated ~ latency", "3"},
        {"rtt_ms = null", "6"},
        {"via = ws", "2"},
        {"details.input_lag_ms = 250", "4"},
        {"details ~ lag_ms=250", "4"},
        {"joined > 20:30", "12"},
        {"joined <= 2026-03-01T21:04:11+02:00", "56"},
        {"joined = 2026-03-01T20:34:11.000Z", "2"},
        {"joined = 2026-03-01 joined < 2026-03-02", "123456"},
    };
    expect_matches(cases, COUNT(cases));
}

TEST(words_stay_words)
{
    static const char *const cases[][2] = {
        {"\"or\"", "35"},      {"or", "35"},          {"did not", "4"},
        {"\"not\" id>0", "4"}, {"(2)", "2"},          {"(1)", ""},
        {"mika (2 id=2", "2"}, {":)", "4"},           {"name~:)", "4"},
        {"||orc||", "3"},      {"||orc|| id>0", "3"}, {"name=||orc|| id>0", "3"},
        {"id>1 m", "23"},      {"loss=9.5%", "2"},    {"slot=host", "1"},
        {"\"a or b\"", ""},    {"élodie", "1"},       {"name=e\xcc\x81lodie", "1"},
        {"name~ÉLO", "1"},
    };
    expect_matches(cases, COUNT(cases));
}

TEST(a_games_own_name_comes_before_an_alias)
{
    static pt_pair ping = {"ping", {.kind = PT_INT, .as.integer = 999}};
    static const char *const cases[][2] = {{"ping > 150", "1"}, {"rtt_ms > 150", "34"}};
    peers[0].details = (pairs){&ping, 1};
    expect_matches(cases, COUNT(cases));
    peers[0].details = (pairs){0};
}

TEST(a_silent_peer_is_found_by_its_state_and_by_its_silence)
{
    static const char *const cases[][2] = {
        {"state = silent", "2"},      {"state = \"silent 8 s\"", "2"},
        {"state != silent", "13456"}, {"state = connected", "12345"},
        {"silent > 5 s", "2"},        {"silent_s >= 1 min", ""}};
    peers[1].silent_s = 8;
    expect_matches(cases, COUNT(cases));
    peers[1].silent_s = 0;
}

TEST(a_mistake_is_named_and_placed)
{
    static const char *const cases[][2] = {
        {"rtt > 150 and", "11: a condition is missing after and"},
        {"or rtt > 150", "1: a condition is missing before or"},
        {"id=1 && || id=2", "9: a condition is missing before ||"},
        {"id=1 not", "6: a condition is missing after not"},
        {"é (rtt > 150", "3: the bracket is not closed"},
        {"id=1 or id=2)", "13: this bracket was not opened"},
        {"id=1 or ()", "9: the brackets are empty"},
        {"(rtt >)", "a value is missing after rtt>"},
        {"rtt > 100 and < 200", "15: a name is missing before <"},
        {"rtt => 150", "did you mean >=?"},
        {"150 < rtt", "the name goes first"},
        {"rtt > high", "7: > needs a number, not \"high\""},
        {"rtt > 150 kB", "11: rtt takes ms, s or min, not \"kB\""},
        {"rtt = 5%", "rtt takes ms, s or min, not \"%\""},
        {"rtt > 150mss", "rtt takes ms, s or min, not \"mss\""},
        {"loss > 5 s", "loss takes %, not \"s\""},
        {"time > 3M", "time takes s, min, h or d, not \"M\""},
        {"id > 5 ms", "id takes no unit, not \"ms\""},
        {"hp < 20 %", "hp has no known unit"},
        {"joined > noon", "joined needs a time such as 21:04"},
        {"name=\"Mika", "6: the quote is not closed"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        pt_error error = {""};
        assert_null(filter_parse(ROWS_PEERS, cases[i][0], &error));
        assert_contains(error.text, cases[i][1]);
    }
}

TEST(nesting_has_a_limit)
{
    char text[1024] = "";
    pt_error error;
    memset(text, '(', 1000);
    memcpy(text + 1000, "id=1", sizeof "id=1");
    assert_null(filter_parse(ROWS_PEERS, text, &error));
    assert_contains(error.text, "nest more than 64 deep");
}

static void expect_review(const char *text, const session_mirror *asked, filter_verdict verdict,
                          const char *finding)
{
    words findings = {0};
    filter *parsed = parse(text);
    filter_verdict given = filter_review(parsed, asked, &findings);
    const char *first = findings.count ? findings.items[0] : "";
    if (given != verdict || !strstr(first, finding))
        fail_msg("%s: verdict %d: %s", text, given, first);
    words_free(&findings);
    filter_free(parsed);
}

TEST(what_can_never_match_is_reported)
{
    static const char *const impossible[][2] = {
        {"rtt > 200 and rtt < 100",
         "rtt > 200 and rtt < 100 cannot both hold; did you mean \"or\"?"},
        {"rtt > 1 s rtt <= 1000", "cannot both hold"},
        {"name=Mika name=Jun", "cannot both hold"},
        {"hp<5 (hp>10 or hp=7)", "cannot both hold"},
        {"mika not MIKA", "mika and not MIKA cannot both hold"},
        {"sync=ok sync!=OK", "cannot both hold"},
        {"rtt>200 not rtt>100", "cannot both hold"},
        {"rtt = high", "rtt is a number, never \"high\""},
        {"name > 5", "name is text"},
        {"sync=divergd", "never \"divergd\"; did you mean \"diverged\"?"},
        {"state~lost", "state is Connected, Connecting or silent"},
        {"loss > 100%", "loss is never above 100%"},
        {"rtt < 0 or jitter = -1", "rtt is never below 0"},
    };
    static const char *const doubtful[][2] = {
        {"rrt > 150", "did you mean \"rtt\"?"},
        {"sync=bad or rtt>150", "never \"bad\""},
        {"sync!=okay", "never \"okay\""},
        {"id=1 or ping>200 rtt<100", "cannot both hold"},
        {"host=maybe", "host is yes or no"},
        {"transport=upd", "did you mean \"udp\"?"},
        {"rtt above 150", "\"rtt\" is looked for as text"},
        {"rtt>150 | loss>5", "join terms with and, or and not"},
        {"rtt > 150 ms, loss > 5", "\"ms,\" is not a unit of rtt"},
        {"name = “Mika”", "use straight quotes"},
        {"mika or", "\"or\" joins nothing"},
    };
    for (size_t i = 0; i < 2 * COUNT(impossible); i++)
        expect_review(impossible[i / 2][0], i % 2 ? &session : NULL, FILTER_IMPOSSIBLE,
                      impossible[i / 2][1]);
    for (size_t i = 0; i < 2 * COUNT(doubtful); i++)
        expect_review(doubtful[i / 2][0], i % 2 ? &session : NULL, FILTER_DOUBTFUL,
                      doubtful[i / 2][1]);
    expect_review("input_lag > 5", &session, FILTER_DOUBTFUL, "did you mean \"input_lag_ms\"?");
    expect_review("input_lag_ms = high", &session, FILTER_DOUBTFUL, "is a number");
    expect_review("rtt > 150 millis", NULL, FILTER_DOUBTFUL, "is not a unit of rtt");
    expect_review("detial.hits > 1", NULL, FILTER_DOUBTFUL, "did you mean \"detail.hits\"?");
}

TEST(a_sound_filter_gets_no_finding)
{
    static const char *const sound[] = {"rtt >= 150 rtt <= 150",
                                        "rtt < 100 or rtt > 200",
                                        "not rtt>100 not rtt<=100",
                                        "state=silent state=connected",
                                        "state=\"silent 8 s\"",
                                        "slot=host slot=0",
                                        "loss=9.5 loss>9.5",
                                        "time=\"1d 2:03\"",
                                        "detail.later > 1",
                                        "detail.up=on detail.up=yes",
                                        "ping > 150 ms",
                                        "loss >= 100 sync=null",
                                        "or",
                                        "not host",
                                        "\"rtt\""};
    for (size_t i = 0; i < 2 * COUNT(sound); i++)
        expect_review(sound[i / 2], i % 2 ? &session : NULL, FILTER_SOUND, "");
}

#define PICK(random, ...)                                                                          \
    ((const char *[]){__VA_ARGS__})[rng_below(random, COUNT(((const char *[]){__VA_ARGS__})))]

/* A filter's truth table, over each round trip and loss that its terms can distinguish. */
typedef struct truth {
    bool holds[2 * RTT_STEPS][LOSS_STEPS];
} truth;

static double rtt_of(size_t step)
{
    return step == 0 ? PT_UNKNOWN : (double)(step - 1) * RTT_STEP / 2;
}

static truth write_term(rng *random, buffer *out)
{
    static const char *const signs[] = {"<", "<=", ">", ">=", "=", "=="};
    const char *space = PICK(random, "", " ");
    uint32_t sign = rng_below(random, COUNT(signs));
    bool is_rtt = rng_below(random, 2);
    double limit = rng_below(random, RTT_STEPS) * (is_rtt ? RTT_STEP : 2);
    bool in_seconds = is_rtt && sign < 4 && rng_below(random, 3) == 0;
    buffer_printf(out, "%s%s%s%s%g%s",
                  is_rtt ? PICK(random, "rtt", "RTT", "ping", "rtt_ms")
                         : PICK(random, "loss", "loss_pct"),
                  space, signs[sign], space, in_seconds ? limit / 1000 : limit,
                  in_seconds ? PICK(random, "s", " s", " seconds")
                  : is_rtt   ? PICK(random, "", "ms", " ms")
                             : PICK(random, "", "%", " %"));
    truth made;
    for (size_t i = 0; i < COUNT(made.holds); i++) {
        for (size_t j = 0; j < LOSS_STEPS; j++) {
            double value = is_rtt ? rtt_of(i) : (double)j - 1;
            const bool results[] = {(value < limit), value <= limit, (value > limit),
                                    value >= limit, value == limit};
            made.holds[i][j] = value >= 0 && results[MIN(sign, 4)];
        }
    }
    return made;
}

/* Levels 2, 1 and 0 are `or`, `and` and `not`. Brackets are written only where they are needed. */
static truth write_filter(rng *random, int level, int depth, buffer *out)
{
    if (level == 0 && (depth == 0 || rng_below(random, 3) > 0))
        return write_term(random, out);
    bool negates = level == 0 && rng_below(random, 2);
    if (level == 0)
        buffer_puts(out, negates ? PICK(random, "not (", "NOT(", "!(") : PICK(random, "(", "( "));
    truth made = write_filter(random, (level + 2) % 3, depth - (level == 0), out);
    bool joins = level > 0 && rng_below(random, 2);
    if (joins)
        buffer_puts(out, level == 2 ? PICK(random, " or ", " Or ", "||", " || ")
                                    : PICK(random, " ", " and ", " AND ", "&&", " && "));
    truth other = joins ? write_filter(random, level, depth - (depth > 0), out) : made;
    for (size_t i = 0; i < COUNT(made.holds); i++)
        for (size_t j = 0; j < LOSS_STEPS; j++)
            made.holds[i][j] = negates != (level == 2 ? made.holds[i][j] || other.holds[i][j]
                                                      : made.holds[i][j] && other.holds[i][j]);
    buffer_puts(out, level == 0 ? ")" : "");
    return made;
}

TEST(any_spelling_matches_what_it_means_and_only_the_impossible_is_called_so)
{
    rng random = {7};
    size_t impossible = 0;
    for (int round = 0; round < 1000; round++) {
        buffer text = {0};
        words findings = {0};
        truth wanted = write_filter(&random, 2, 2, &text);
        filter *parsed = parse(text.data);
        bool can_match = filter_review(parsed, NULL, &findings) != FILTER_IMPOSSIBLE;
        impossible += !can_match;
        for (size_t i = 0; i < COUNT(wanted.holds) * LOSS_STEPS; i++) {
            size_t rtt = i / LOSS_STEPS, loss = i % LOSS_STEPS;
            mirror_peer peer = {.link = {.rtt_ms = rtt_of(rtt), .loss_pct = (double)loss - 1}};
            bool matches =
                filter_matches(parsed, &(cell_source){.session = &session, .row = &peer});
            if (matches != wanted.holds[rtt][loss] || (matches && !can_match))
                fail_msg("%s, for rtt %g and loss %g", text.data, peer.link.rtt_ms,
                         peer.link.loss_pct);
        }
        filter_free(parsed);
        words_free(&findings);
        buffer_free(&text);
    }
    assert_true(impossible > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keywords_and_brackets_work_as_they_read),
        cmocka_unit_test(units_are_converted),
        cmocka_unit_test(the_keys_of_the_json_are_names),
        cmocka_unit_test(words_stay_words),
        cmocka_unit_test(a_games_own_name_comes_before_an_alias),
        cmocka_unit_test(a_silent_peer_is_found_by_its_state_and_by_its_silence),
        cmocka_unit_test(a_mistake_is_named_and_placed),
        cmocka_unit_test(nesting_has_a_limit),
        cmocka_unit_test(what_can_never_match_is_reported),
        cmocka_unit_test(a_sound_filter_gets_no_finding),
        cmocka_unit_test(any_spelling_matches_what_it_means_and_only_the_impossible_is_called_so),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
