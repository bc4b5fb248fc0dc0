#include "console/text/diagnosis.h"

#include "base/util.h"
#include "console/text/format.h"

enum { LEAST_RISE_MS = 50, LEAST_SLOWED = 2 };

/* Compares with the peer's own best of the last minute, since some players are always far away. */
static bool has_slowed(const mirror_peer *peer)
{
    double best_ms = peer->link.rtt_ms;
    for (size_t i = 0; i < MIRROR_HISTORY_SECONDS; i++)
        if (peer->rtt_history[i] >= 0)
            best_ms = MIN(best_ms, peer->rtt_history[i]);
    return peer->link.rtt_ms - best_ms >= MAX(LEAST_RISE_MS, best_ms / 2);
}

/* Returns 0 unless every peer has slowed. The host is exempt: it usually plays on that machine. */
static size_t count_slowed_together(const session_mirror *session)
{
    size_t slowed = 0;
    for (const mirror_peer *peer = id_map_first(&session->peers); peer; peer = id_map_next(peer)) {
        if (peer->link.rtt_ms < 0)
            continue;
        if (has_slowed(peer))
            slowed++;
        else if (!peer->host)
            return 0;
    }
    return slowed;
}

void diagnose_host(buffer *out, const session_mirror *session)
{
    const mirror_status *status = &session->status;
    size_t slowed = count_slowed_together(session);
    if (status->tick_budget_ms > 0 && status->tick_ms > status->tick_budget_ms) {
        buffer_puts(out, "its tick takes ");
        format_ms(out, status->tick_ms);
        buffer_puts(out, " and has only ");
        format_ms(out, status->tick_budget_ms);
        buffer_puts(out, ". Look at its CPU.");
    } else if (slowed >= LEAST_SLOWED) {
        buffer_printf(out, "all %zu links got slow together. Look at its network and CPU.", slowed);
    }
}
