#include "cli/output/prometheus.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/parse.h"
#include "base/util.h"
#include "base/words.h"
#include "mirror/traffic.h"
#include "os/safe_text.h"

/* What a sample describes. `session` is NULL while it is down; `peer` and `traffic` are NULL in a
 * session's own metrics. */
typedef struct subject {
    const fleet_row *row;
    const session_mirror *session;
    const mirror_peer *peer;
    const mirror_traffic *traffic;
} subject;

typedef enum metric_scope { EVERY_SESSION, LIVE_SESSION, EACH_PEER, EACH_TRAFFIC_ROW } metric_scope;

typedef struct metric {
    const char *name;
    metric_scope scope;
    traffic_group group;                /* for EACH_TRAFFIC_ROW */
    double (*value)(const subject *of); /* negative if unknown */
    const char *help;
} metric;

static double sync_flag(pt_sync sync)
{
    return sync == PT_SYNC_UNKNOWN ? PT_UNKNOWN : sync != PT_SYNC_OK;
}

static double count_diverged(const subject *of)
{
    double count = PT_UNKNOWN;
    for (const mirror_peer *one = id_map_first(&of->session->peers); one; one = id_map_next(one))
        if (one->sync != PT_SYNC_UNKNOWN)
            count = MAX(count, 0) + sync_flag(one->sync);
    return count;
}

#define METRIC_VALUE(name, expression)                                                             \
    static double name(const subject *of)                                                          \
    {                                                                                              \
        return expression;                                                                         \
    }

METRIC_VALUE(up, of->session != NULL)
METRIC_VALUE(uptime, (double)of->session->status.uptime_ms / 1000)
METRIC_VALUE(peers, of->row->summary.players)
METRIC_VALUE(max_peers, of->row->summary.max_players)
METRIC_VALUE(records, (double)of->session->status.records)
METRIC_VALUE(tick, of->row->summary.tick_ms / 1000)
METRIC_VALUE(tick_budget, of->session->status.tick_budget_ms / 1000)
METRIC_VALUE(bytes_in, of->session->status.in_bytes_per_s)
METRIC_VALUE(bytes_out, of->session->status.out_bytes_per_s)
METRIC_VALUE(cpu, of->session->status.cpu_pct / 100)
METRIC_VALUE(memory, of->session->status.memory_bytes)
METRIC_VALUE(frozen, of->session->status.freeze.active)
METRIC_VALUE(worst_rtt, of->row->summary.worst_rtt_ms / 1000)
METRIC_VALUE(worst_loss, of->row->summary.worst_loss_pct / 100)
METRIC_VALUE(peer_rtt, of->peer->link.rtt_ms / 1000)
METRIC_VALUE(peer_jitter, of->peer->link.jitter_ms / 1000)
METRIC_VALUE(peer_loss, of->peer->link.loss_pct / 100)
METRIC_VALUE(peer_in, of->peer->link.in_bytes_per_s)
METRIC_VALUE(peer_out, of->peer->link.out_bytes_per_s)
METRIC_VALUE(peer_diverged, sync_flag(of->peer->sync))
METRIC_VALUE(peer_updates, of->peer->traffic.counted.updates)
METRIC_VALUE(row_in, traffic_rates_of(of->session, of->traffic).in_bytes)
METRIC_VALUE(row_out, traffic_rates_of(of->session, of->traffic).out_bytes)
METRIC_VALUE(row_updates, of->traffic->counted.updates)

#define METRIC(metric_name, metric_scope, function)                                                \
    .name = (metric_name), .scope = (metric_scope), .value = (function)

/* clang-format off */
#define TRAFFIC_METRICS(by, label, subject, updates) \
    {METRIC("traffic_" label "_receive_bytes_per_second", EACH_TRAFFIC_ROW, row_in), \
     .group = (by), .help = "Traffic from all peers, by " subject "."}, \
    {METRIC("traffic_" label "_transmit_bytes_per_second", EACH_TRAFFIC_ROW, row_out), \
     .group = (by), .help = "Traffic to all peers, by " subject "."}, \
    {METRIC("traffic_" label "_updates_per_second", EACH_TRAFFIC_ROW, row_updates), \
     .group = (by), .help = updates " sent and received, by " subject "."}
/* clang-format on */

/* All are gauges. */
static const metric metrics[] = {
    {METRIC("up", EVERY_SESSION, up), .help = "1 if the session is answering, else 0."},
    {METRIC("uptime_seconds", LIVE_SESSION, uptime), .help = "Time since the session started."},
    {METRIC("peers", LIVE_SESSION, peers), .help = "Players in the session."},
    {METRIC("max_peers", LIVE_SESSION, max_peers),
     .help = "Players that the session has room for."},
    {METRIC("diverged_peers", LIVE_SESSION, count_diverged),
     .help = "Peers whose world is not the session's."},
    {METRIC("records", LIVE_SESSION, records), .help = "Replicated records in the session."},
    {METRIC("tick_seconds", LIVE_SESSION, tick), .help = "Mean time that a tick's work takes."},
    {METRIC("tick_budget_seconds", LIVE_SESSION, tick_budget),
     .help = "Time that a tick's work may take."},
    {METRIC("receive_bytes_per_second", LIVE_SESSION, bytes_in), .help = "Traffic from all peers."},
    {METRIC("transmit_bytes_per_second", LIVE_SESSION, bytes_out), .help = "Traffic to all peers."},
    {METRIC("cpu_ratio", LIVE_SESSION, cpu), .help = "The server's use of the CPU; 1 is one core."},
    {METRIC("resident_memory_bytes", LIVE_SESSION, memory),
     .help = "The server's resident memory."},
    {METRIC("frozen", LIVE_SESSION, frozen), .help = "1 if the game is frozen, else 0."},
    {METRIC("worst_rtt_seconds", LIVE_SESSION, worst_rtt),
     .help = "Longest round trip of any peer."},
    {METRIC("worst_loss_ratio", LIVE_SESSION, worst_loss),
     .help = "Highest round-trip loss of any peer, 0 to 1."},
    {METRIC("peer_rtt_seconds", EACH_PEER, peer_rtt), .help = "Round trip to the peer."},
    {METRIC("peer_jitter_seconds", EACH_PEER, peer_jitter),
     .help = "Variation in the peer's round trip."},
    {METRIC("peer_loss_ratio", EACH_PEER, peer_loss),
     .help = "Share of the peer's round trips lost, 0 to 1."},
    {METRIC("peer_receive_bytes_per_second", EACH_PEER, peer_in), .help = "Traffic from the peer."},
    {METRIC("peer_transmit_bytes_per_second", EACH_PEER, peer_out), .help = "Traffic to the peer."},
    {METRIC("peer_diverged", EACH_PEER, peer_diverged),
     .help = "1 if the peer's world is not the session's."},
    {METRIC("peer_updates_per_second", EACH_PEER, peer_updates),
     .help = "Messages to and from the peer."},
    TRAFFIC_METRICS(BY_TYPE, "type", "record type", "Records"),
    TRAFFIC_METRICS(BY_FIELD, "field", "field", "Values"),
    TRAFFIC_METRICS(BY_KIND, "kind", "packet kind", "Messages"),
};

/* Escapes the text for a terminal, where it may be printed, and then quotes it for Prometheus. */
static void write_quoted(buffer *out, const char *text)
{
    buffer safe = {0};
    text_append_safe(&safe, text, false);
    quoted_append(out, buffer_text(&safe));
    out->failed |= safe.failed;
    buffer_free(&safe);
}

static void write_sample(buffer *out, const metric *which, const subject *of)
{
    const target *where = &of->row->where;
    double value = which->value(of);
    if (!isfinite(value) || value < 0)
        return;
    buffer_printf(out, "peertop_%s{session=", which->name);
    write_quoted(out, strcmp(where->name, where->address) ? where->name : "unnamed");
    if (of->peer) {
        buffer_printf(out, ",peer_id=\"%" PRIu64 "\",peer=", of->peer->entry.id);
        write_quoted(out, of->peer->name ? of->peer->name : "");
    }
    char label[PT_MAX_NAME + 1];
    if (of->traffic && list_item(TRAFFIC_GROUP_NAMES, which->group, label, sizeof label)) {
        buffer_printf(out, ",%s=", label);
        write_quoted(out, of->traffic->name ? of->traffic->name : TRAFFIC_REST_NAME);
    }
    buffer_printf(out, "} %.12g\n", value);
}

static bool has_traffic(const session_mirror *session)
{
    return session && session->synced & ~session->lacking & TABLE_BIT(TABLE_TRAFFIC);
}

/* Writes nothing if it has no samples. */
static void write_metric(buffer *out, const metric *which, const fleet *sessions)
{
    size_t start = out->size;
    buffer_printf(out, "# HELP peertop_%s %s\n# TYPE peertop_%s gauge\n", which->name, which->help,
                  which->name);
    size_t first_sample = out->size;
    for (const fleet_row *row = id_map_first(fleet_rows(sessions)); row; row = id_map_next(row)) {
        subject of = {.row = row, .session = fleet_mirror(sessions, row->summary.entry.id)};
        if (which->scope == EVERY_SESSION || (which->scope == LIVE_SESSION && of.session))
            write_sample(out, which, &of);
        if (which->scope == EACH_PEER && of.session)
            for (of.peer = id_map_first(&of.session->peers); of.peer;
                 of.peer = id_map_next(of.peer))
                write_sample(out, which, &of);
        while (which->scope == EACH_TRAFFIC_ROW && has_traffic(of.session) &&
               (of.traffic = traffic_next(of.session, which->group, of.traffic)))
            write_sample(out, which, &of);
    }
    if (out->size == first_sample)
        buffer_truncate(out, start);
}

void metrics_write(buffer *out, fleet *sessions, bool per_peer)
{
    fleet_summarise(sessions);
    for (size_t i = 0; i < COUNT(metrics); i++)
        if (per_peer || metrics[i].scope != EACH_PEER)
            write_metric(out, &metrics[i], sessions);
}
