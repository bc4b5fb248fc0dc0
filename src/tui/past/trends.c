#include "tui/past/trends.h"

#include "mirror/history_messages.h"
#include "mirror/traffic.h"

typedef struct filling {
    session_mirror *live;
    const session_mirror *earlier;
    size_t seconds; /* between the two */
} filling;

/* As a message, so that the mirror's observer sees it. */
static void set_trend(session_mirror *live, admin_table which, pt_id id, const float *samples)
{
    uint8_t space[32 + MIRROR_HISTORY_SECONDS * 9];
    pt_writer writer = pt_writer_over(space, sizeof space);
    draft out =
        message_begin(&writer, which == TABLE_PEERS ? HISTORY_TREND : HISTORY_TRAFFIC_TREND);
    put_uint(out, ROWS_TABLE, which);
    put_uint(out, ROWS_ID, id);
    pt_write_array(put_key(out, TREND_SAMPLES), MIRROR_HISTORY_SECONDS);
    for (size_t i = 0; i < MIRROR_HISTORY_SECONDS; i++)
        pt_write_float(&writer, samples[i]);
    pt_reader reader = pt_reader_over(space, writer.size);
    message in;
    if (message_read(&reader, &in))
        mirror_replay(live, &in);
}

static void fill(const filling *self, admin_table which, pt_id id, const float *own,
                 const float *earlier)
{
    float merged[MIRROR_HISTORY_SECONDS];
    bool changed = false;
    for (size_t i = 0; i < MIRROR_HISTORY_SECONDS; i++) {
        size_t then = i + self->seconds;
        bool taken = own[i] < 0 && then < MIRROR_HISTORY_SECONDS && earlier[then] >= 0;
        merged[i] = taken ? earlier[then] : own[i];
        changed |= taken;
    }
    if (changed)
        set_trend(self->live, which, id, merged);
}

/* A row that is idle does not exist, so it had no traffic in each second that was seen. */
static void fill_traffic(const filling *self, const mirror_traffic *row)
{
    const mirror_traffic *then = traffic_find(self->earlier, row->entry.id);
    float idle[MIRROR_HISTORY_SECONDS];
    for (size_t i = 0; i < MIRROR_HISTORY_SECONDS; i++)
        idle[i] = self->earlier->traffic.rest[BY_TYPE].history[i] < 0 ? -1 : 0;
    if (then || row->group != BY_PEER)
        fill(self, TABLE_TRAFFIC, row->entry.id, row->history, then ? then->history : idle);
}

void trends_fill(session_mirror *live, const session_mirror *earlier)
{
    uint64_t live_s = live->status.uptime_ms / 1000, earlier_s = earlier->status.uptime_ms / 1000;
    if (live->incarnation != earlier->incarnation || earlier_s > live_s)
        return;
    filling self = {.live = live, .earlier = earlier, .seconds = (size_t)(live_s - earlier_s)};
    for (const mirror_peer *peer = id_map_first(&live->peers); peer; peer = id_map_next(peer)) {
        const mirror_peer *then = mirror_find_peer(earlier, peer->entry.id);
        if (then)
            fill(&self, TABLE_PEERS, peer->entry.id, peer->rtt_history, then->rtt_history);
        fill_traffic(&self, &peer->traffic);
    }
    for (const mirror_traffic *row = id_map_first(&live->traffic.rows); row; row = id_map_next(row))
        fill_traffic(&self, row);
    for (traffic_group group = 0; group <= BY_KIND; group++)
        fill_traffic(&self, &live->traffic.rest[group]);
}
