/* How link_stats computes loss from answered and unanswered probes. */
#include "net/enet/link_stats.h"
#include "support/unit.h"

enum { PROBES_A_SECOND = 20, RTT_MS = 40 };

static uint8_t send_probe(link_stats *link)
{
    require(link_stats_can_probe(link));
    return link->next_probe++;
}

static void answer(link_stats *link, uint8_t number)
{
    link_stats_probe_answered(link, &(datagram_ack){.sequence = number, .sent_time = number},
                              RTT_MS);
}

/* The last probe of each `period` is lost; none is if that is 0, and all are if it is 1. */
static pt_link run_seconds(link_stats *link, unsigned seconds, unsigned period)
{
    pt_link figures = pt_link_unknown();
    for (unsigned sent = 1; sent <= seconds * PROBES_A_SECOND; sent++) {
        uint8_t number = send_probe(link);
        if (!period || sent % period != 0)
            answer(link, number);
        if (sent % PROBES_A_SECOND == 0)
            figures = link_stats_advance(link, false);
    }
    return figures;
}

TEST(loss_is_the_share_of_probes_that_were_skipped)
{
    link_stats link = {0};
    pt_link figures = run_seconds(&link, 60, 5);
    assert_true(figures.loss_pct == 20 && figures.rtt_ms == RTT_MS);
}

TEST(an_answer_that_is_overtaken_or_repeated_changes_nothing)
{
    link_stats link = {0};
    for (int i = 0; i < 50; i++) {
        uint8_t slow = send_probe(&link);
        send_probe(&link); /* lost */
        send_probe(&link); /* lost */
        uint8_t fast = send_probe(&link);
        answer(&link, fast);
        answer(&link, fast);
        answer(&link, slow);
        answer(&link, slow);
    }
    assert_true(link_stats_advance(&link, false).loss_pct == 50);
}

TEST(a_peer_that_stalls_and_resumes_has_lost_nothing)
{
    link_stats link = {0};
    run_seconds(&link, 2, 0);
    uint8_t waiting[] = {send_probe(&link), send_probe(&link)};
    for (int second = 1; second <= 8; second++)
        assert_true(link_stats_advance(&link, second >= 2).loss_pct == 0);
    answer(&link, waiting[0]);
    answer(&link, waiting[1]);
    link_stats_now(&link)->resent = 100; /* by ENet, meanwhile */
    assert_true(run_seconds(&link, 2, 0).loss_pct == 0);
}

TEST(a_peer_that_is_heard_but_stops_answering_shows_loss)
{
    link_stats link = {0};
    run_seconds(&link, 5, 0);
    assert_true(run_seconds(&link, 5, 1).loss_pct == 50);
}

TEST(a_peer_that_has_never_answered_a_probe_has_no_loss_to_show)
{
    link_stats link = {0};
    assert_true(run_seconds(&link, 30, 1).loss_pct == PT_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loss_is_the_share_of_probes_that_were_skipped),
        cmocka_unit_test(an_answer_that_is_overtaken_or_repeated_changes_nothing),
        cmocka_unit_test(a_peer_that_stalls_and_resumes_has_lost_nothing),
        cmocka_unit_test(a_peer_that_is_heard_but_stops_answering_shows_loss),
        cmocka_unit_test(a_peer_that_has_never_answered_a_probe_has_no_loss_to_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
