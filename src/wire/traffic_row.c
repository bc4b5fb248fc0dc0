#include "wire/traffic_row.h"

/* Most rates are zero or whole, which take less room than a float. */
static void put_rate(draft out, unsigned key, double rate)
{
    if (!(rate > 0 && rate < 1e15))
        return;
    if (rate == (double)(uint64_t)rate)
        put_uint(out, key, (uint64_t)rate);
    else
        put_figure(out, key, rate);
}

static double get_rate(message *in, unsigned key)
{
    double rate = get_figure(in, key);
    return rate <= 0 ? 0 : rate == (double)(uint64_t)rate ? rate : (float)rate;
}

void traffic_row_write(pt_writer *out, pt_id id, const traffic_row *row)
{
    draft row_out = message_begin(out, ADMIN_TRAFFIC);
    put_uint(row_out, TRAFFIC_ID, id);
    put_uint(row_out, TRAFFIC_BY, row->group);
    put_text(row_out, TRAFFIC_NAME, row->name);
    if (row->parent)
        put_uint(row_out, TRAFFIC_PARENT, row->parent);
    put_rate(row_out, TRAFFIC_IN, row->rates.in_bytes);
    put_rate(row_out, TRAFFIC_OUT, row->rates.out_bytes);
    put_rate(row_out, TRAFFIC_UPDATES, row->rates.updates);
}

bool traffic_row_read(message *in, traffic_row *row)
{
    uint64_t group = get_uint(in, TRAFFIC_BY);
    if (group > TYPE_OVERHEAD || group == BY_PEER)
        return false;
    row->group = (traffic_group)group;
    row->parent = group == BY_FIELD || group == TYPE_OVERHEAD ? get_uint(in, TRAFFIC_PARENT) : 0;
    get_text(in, TRAFFIC_NAME, row->name, sizeof row->name);
    row->rates = (traffic_rates){.in_bytes = get_rate(in, TRAFFIC_IN),
                                 .out_bytes = get_rate(in, TRAFFIC_OUT),
                                 .updates = get_rate(in, TRAFFIC_UPDATES)};
    return true;
}
