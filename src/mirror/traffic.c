#include "mirror/traffic.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/util.h"
#include "mirror/rows.h"

const mirror_traffic *traffic_find(const session_mirror *self, pt_id id)
{
    for (traffic_group group = 0; group <= BY_KIND; group++)
        if (id == TRAFFIC_REST_ID(group))
            return &self->traffic.rest[group];
    if (id != TRAFFIC_PEER_ID((uint32_t)id))
        return id_map_find(&self->traffic.rows, id);
    const mirror_peer *peer = id_map_find(&self->peers, (uint32_t)id);
    return peer ? &peer->traffic : NULL;
}

const mirror_traffic *traffic_next(const session_mirror *self, traffic_group group,
                                   const mirror_traffic *after)
{
    if (after && traffic_is_rest(after))
        return NULL;
    if (group == BY_PEER) {
        const mirror_peer *peer =
            after ? id_map_next((const char *)after - offsetof(mirror_peer, traffic))
                  : id_map_first(&self->peers);
        return peer ? &peer->traffic : &self->traffic.rest[group];
    }
    const mirror_traffic *row = after ? id_map_next(after) : id_map_first(&self->traffic.rows);
    while (row && row->group != group)
        row = id_map_next(row);
    return row ? row : &self->traffic.rest[group];
}

static double session_total(const session_mirror *self, pt_flow way)
{
    return way == PT_INCOMING ? self->status.in_bytes_per_s : self->status.out_bytes_per_s;
}

static double attributed(const session_mirror *self, traffic_group group, pt_flow way)
{
    return (double)self->traffic.thousandths[group][way] / 1000;
}

/* Kinds, types and fields share one factor, so that a field stays a part of its type. */
double traffic_scale(const session_mirror *self, traffic_group group, pt_flow way)
{
    double total = session_total(self, way);
    double most = group == BY_PEER
                      ? attributed(self, BY_PEER, way)
                      : MAX(attributed(self, BY_KIND, way),
                            MAX(attributed(self, BY_TYPE, way), attributed(self, BY_FIELD, way)));
    return total >= 0 && most > total ? total / most : 1;
}

static double bytes_of(const session_mirror *self, const mirror_traffic *row, pt_flow way)
{
    double scale = traffic_scale(self, row->group, way);
    double counted = way == PT_INCOMING ? row->counted.in_bytes : row->counted.out_bytes;
    if (!traffic_is_rest(row))
        return counted < 0 ? PT_UNKNOWN : counted * scale;
    double total = session_total(self, way);
    return total < 0 ? PT_UNKNOWN : MAX(total - attributed(self, row->group, way) * scale, 0);
}

traffic_rates traffic_rates_of(const session_mirror *self, const mirror_traffic *row)
{
    return (traffic_rates){.in_bytes = bytes_of(self, row, PT_INCOMING),
                           .out_bytes = bytes_of(self, row, PT_OUTGOING),
                           .updates = row->counted.updates};
}

double traffic_both_ways(traffic_rates rates)
{
    return rates.in_bytes < 0 && rates.out_bytes < 0
               ? PT_UNKNOWN
               : MAX(rates.in_bytes, 0) + MAX(rates.out_bytes, 0);
}

double traffic_share_pct(const session_mirror *self, const mirror_traffic *row)
{
    double own = traffic_both_ways(traffic_rates_of(self, row));
    double all = 0;
    for (pt_flow way = PT_INCOMING; way <= PT_OUTGOING; way++)
        all += session_total(self, way) < 0 ? attributed(self, row->group, way)
                                            : session_total(self, way);
    return own < 0 ? PT_UNKNOWN : all > 0 ? MIN(100 * own / all, 100) : 0;
}

/* Integers accumulate no rounding error, and the cap keeps their sum within 64 bits. */
static uint64_t in_thousandths(double rate)
{
    return rate > 0 ? (uint64_t)(MIN(rate, 1e12) * 1000) : 0;
}

void traffic_store_rates(session_mirror *self, mirror_traffic *row, traffic_rates rates)
{
    uint64_t *sums = self->traffic.thousandths[row->group];
    sums[PT_INCOMING] += in_thousandths(rates.in_bytes) - in_thousandths(row->counted.in_bytes);
    sums[PT_OUTGOING] += in_thousandths(rates.out_bytes) - in_thousandths(row->counted.out_bytes);
    row->counted = rates;
}

void traffic_init_row(mirror_traffic *row, pt_id id, traffic_group group)
{
    row->entry.id = id;
    row->group = group;
    row->counted = (traffic_rates){PT_UNKNOWN, PT_UNKNOWN, PT_UNKNOWN};
    rows_clear_history(row->history);
}

/* The session has no row for what is idle, so that had no traffic in each second that was seen. */
static mirror_traffic *add_row(session_mirror *self, pt_id id, traffic_group group)
{
    if (!id || id > UINT32_MAX || id_map_count(&self->traffic.rows) >= 2 * TRAFFIC_MAX_ROWS)
        return NULL;
    mirror_traffic *row = id_map_create(&self->traffic.rows, id, sizeof *row + TRAFFIC_NAME_SIZE);
    if (!row)
        return NULL;
    traffic_init_row(row, id, group);
    for (size_t i = 0; i < MIRROR_HISTORY_SECONDS; i++)
        row->history[i] = MIN(self->traffic.rest[BY_TYPE].history[i], 0);
    row->name = (char *)(row + 1);
    return row;
}

bool traffic_apply(session_mirror *self, message *in)
{
    traffic_row sent;
    if (!traffic_row_read(in, &sent))
        return true;
    pt_id id = get_uint(in, TRAFFIC_ID);
    mirror_traffic *row = id_map_find(&self->traffic.rows, id);
    if (!row)
        row = add_row(self, id, sent.group);
    if (!row || row->group != sent.group)
        return false;
    text_copy(row->name, TRAFFIC_NAME_SIZE, sent.name);
    row->parent = sent.parent;
    traffic_store_rates(self, row, sent.rates);
    return true;
}

void traffic_remove(session_mirror *self, pt_id id)
{
    mirror_traffic *row = id_map_find(&self->traffic.rows, id);
    if (!row)
        return;
    traffic_store_rates(self, row, (traffic_rates){0});
    id_map_remove(&self->traffic.rows, &row->entry);
    free(row);
}

void traffic_clear(session_mirror *self)
{
    for (const id_entry *first; (first = id_map_first(&self->traffic.rows));)
        traffic_remove(self, first->id);
    for (traffic_group group = 0; group <= BY_KIND; group++)
        traffic_init_row(&self->traffic.rest[group], TRAFFIC_REST_ID(group), group);
}

static void sample(const session_mirror *self, mirror_traffic *row, uint64_t seconds)
{
    bool complete = self->synced & TABLE_BIT(row->group == BY_PEER ? TABLE_PEERS : TABLE_TRAFFIC);
    double bytes = complete ? traffic_both_ways(traffic_rates_of(self, row)) : PT_UNKNOWN;
    rows_push_history(row->history, seconds, round(MIN(bytes, 1e14)));
}

void traffic_sample(session_mirror *self, uint64_t seconds)
{
    for (mirror_peer *peer = id_map_first(&self->peers); peer; peer = id_map_next(peer))
        sample(self, &peer->traffic, seconds);
    for (mirror_traffic *row = id_map_first(&self->traffic.rows); row; row = id_map_next(row))
        sample(self, row, seconds);
    for (traffic_group group = 0; group <= BY_KIND; group++)
        sample(self, &self->traffic.rest[group], seconds);
}
