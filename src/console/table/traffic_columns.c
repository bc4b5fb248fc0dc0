/* The columns of the traffic table. column.h says how to add one. */
#include "console/table/traffic_columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "console/text/format.h"
#include "console/text/sparkline.h"
#include "os/locale.h"

enum { PERCENT_WIDTH = 5, WIDEST_BAR = 50 };
#define NOTABLE_SCALE 0.9 /* above this, it is only that two clocks cut the seconds differently */

#define ROW ((const mirror_traffic *)at->row)
#define RATES traffic_rates_of(at->session, ROW)

static size_t find_open(const traffic_scope *scope, const mirror_traffic *type)
{
    size_t i = 0;
    while (i < scope->open_types.count && strcmp(scope->open_types.items[i], type->name) != 0)
        i++;
    return i;
}

bool traffic_is_open(const traffic_scope *scope, const mirror_traffic *type)
{
    return type->name && find_open(scope, type) < scope->open_types.count;
}

void traffic_toggle(traffic_scope *scope, const mirror_traffic *type)
{
    words *open = &scope->open_types;
    size_t at = find_open(scope, type);
    if (at == open->count) {
        words_add(open, type->name);
        return;
    }
    free(open->items[at]);
    open->items[at] = open->items[--open->count];
    open->items[open->count] = NULL;
}

void traffic_append_name(buffer *out, const session_mirror *session, const mirror_traffic *row)
{
    if (traffic_peer(row))
        format_peer(out, session, traffic_peer(row));
    else
        buffer_puts(out, row->name ? row->name : TRAFFIC_REST_NAME);
}

void traffic_append_caveat(buffer *out, const session_mirror *session, traffic_group group)
{
    static const char *const subjects[] = {
        [BY_TYPE] = "record type", [BY_FIELD] = "field", [BY_KIND] = "packet kind"};
    const mirror_traffic *first = traffic_next(session, group, NULL);
    double scale =
        MIN(traffic_scale(session, group, PT_INCOMING), traffic_scale(session, group, PT_OUTGOING));
    if (group == BY_PEER || !(session->synced & TABLE_BIT(TABLE_TRAFFIC)))
        return;
    if (session->lacking & TABLE_BIT(TABLE_TRAFFIC))
        buffer_puts(out,
                    "These figures come from an older peertop, which counts traffic only by peer.");
    else if (traffic_is_rest(first) && traffic_both_ways(traffic_rates_of(session, first)) != 0)
        buffer_printf(out, "The session has counted no traffic by %s in the last minute.",
                      subjects[group]);
    else if (scale < NOTABLE_SCALE)
        buffer_puts(out, "Estimated: more bytes were counted than the links carried, so the rows "
                         "are scaled down.");
}

static pt_value name(const column *self, const cell_source *at)
{
    const mirror_peer *peer = mirror_find_peer(at->session, traffic_peer(ROW));
    (void)self;
    if (peer)
        return peer->name ? pt_text(peer->name) : pt_none();
    return pt_text(ROW->name ? ROW->name : TRAFFIC_REST_NAME);
}

static double bytes_per_update(traffic_rates rates)
{
    return rates.updates > 0 ? round(traffic_both_ways(rates) / rates.updates) : PT_UNKNOWN;
}

static double highest(const float *history)
{
    double most = PT_UNKNOWN;
    for (size_t i = 0; i < MIRROR_HISTORY_SECONDS; i++)
        most = MAX(most, history[i]);
    return most;
}

COLUMN_VALUE(peer_id, traffic_peer(ROW) ? pt_uint(traffic_peer(ROW)) : pt_none())
COLUMN_VALUE(bytes_in, column_measured(round(RATES.in_bytes)))
COLUMN_VALUE(bytes_out, column_measured(round(RATES.out_bytes)))
COLUMN_VALUE(updates, column_measured(RATES.updates))
COLUMN_VALUE(size, column_measured(bytes_per_update(RATES)))
COLUMN_VALUE(share, column_measured(round(traffic_share_pct(at->session, ROW) * 1e6) / 1e6))
COLUMN_VALUE(peak, column_measured(highest(ROW->history)))

static void as_name(const column *self, const cell_source *at, buffer *out)
{
    const traffic_scope *scope = at->traffic;
    bool utf8 = os_locale_is_utf8();
    (void)self;
    if (!scope || !scope->as_tree || scope->group != BY_TYPE) {
        traffic_append_name(out, at->session, ROW);
    } else if (ROW->parent) {
        const char *dot = strchr(ROW->name, '.');
        buffer_printf(out, "    %s", dot ? dot + 1 : ROW->name);
    } else {
        buffer_puts(out, traffic_is_rest(ROW)          ? "  "
                         : traffic_is_open(scope, ROW) ? (utf8 ? "▾ " : "- ")
                                                       : (utf8 ? "▸ " : "+ "));
        traffic_append_name(out, at->session, ROW);
    }
}

/* Any share above zero has at least the thinnest bar. */
static void append_bar(buffer *out, double part, size_t width)
{
    static const char *const blocks[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    static const char *const ascii[] = {" ", ".", ".", ".", "=", "=", "=", "#", "#"};
    size_t eighths = part > 0 ? (size_t)MAX(round(part * (double)width * 8), 1) : 0;
    for (size_t i = 0; i < width; i++)
        buffer_puts(out,
                    (os_locale_is_utf8() ? blocks : ascii)[MIN(eighths - MIN(eighths, 8 * i), 8)]);
}

/* Without a width to fill, it is only the percentage. */
static void as_share(const column *self, const cell_source *at, buffer *out)
{
    double percent = traffic_share_pct(at->session, ROW);
    buffer number = {0};
    (void)self;
    double full_pct =
        at->traffic && at->traffic->full_bar_pct > 0 ? at->traffic->full_bar_pct : 100;
    if (percent > 0 && percent < 0.095)
        buffer_printf(&number, percent < 0.005 ? "<.01%%" : "%.2f%%", percent);
    else
        format_percent(&number, percent);
    buffer_printf(out, "%*s", PERCENT_WIDTH, percent >= 99.95 ? "100%" : buffer_text(&number));
    if (at->width > PERCENT_WIDTH + 1) {
        buffer_puts(out, " ");
        append_bar(out, percent / full_pct, MIN(at->width - PERCENT_WIDTH - 1, WIDEST_BAR));
    }
    buffer_free(&number);
}

static void as_count(const column *self, const cell_source *at, buffer *out)
{
    double count = ROW->counted.updates;
    (void)self;
    if (count < 0)
        buffer_puts(out, "-");
    else
        buffer_printf(out, "%.*f", count > 0 && count < 1, count);
}

static void as_bytes(const column *self, const cell_source *at, buffer *out)
{
    pt_value bytes = column_value(self, at);
    format_bytes(out, bytes.kind == PT_NONE ? PT_UNKNOWN : bytes.as.real);
}

static void as_sparkline(const column *self, const cell_source *at, buffer *out)
{
    double bytes[MIRROR_HISTORY_SECONDS];
    for (size_t i = 0; i < COUNT(bytes); i++)
        bytes[i] = ROW->history[i] < 0 ? NAN : ROW->history[i];
    sparkline_format(out, bytes, COUNT(bytes), at->width ? at->width : self->width,
                     (sparkline_scale){.least_share = 0.5});
}

/* clang-format off */
const column traffic_columns[] = {
    {.key = "name", .title = "NAME", .width = 22, .priority = 100, .stretches = true,
     .value = name, .format = as_name, .type = COLUMN_TEXT, .searched = true},
    {.key = "out", .title = "OUT/S", .width = 6, .priority = 95, .align_right = true,
     .value = bytes_out, .type = COLUMN_NUMBER, .unit = UNIT_BYTES_PER_S,
     .aliases = "out_bytes_per_s,out/s"},
    {.key = "share", .title = "SHARE", .width = 15, .priority = 90, .stretches = true,
     .value = share, .format = as_share, .type = COLUMN_NUMBER, .unit = UNIT_PERCENT,
     .aliases = "share_pct"},
    {.key = "updates", .title = "UPDATES/S", .width = 9, .priority = 70, .align_right = true,
     .value = updates, .format = as_count, .type = COLUMN_NUMBER,
     .aliases = "updates_per_s,updates/s"},
    {.key = "size", .title = "SIZE", .width = 6, .priority = 20, .align_right = true,
     .value = size, .format = as_bytes, .type = COLUMN_NUMBER, .unit = UNIT_BYTES},
    {.key = "in", .title = "IN/S", .width = 6, .priority = 85, .align_right = true,
     .value = bytes_in, .type = COLUMN_NUMBER, .unit = UNIT_BYTES_PER_S,
     .aliases = "in_bytes_per_s,in/s"},
    {.key = "peak", .title = "PEAK/S", .width = 6, .priority = 10, .align_right = true,
     .value = peak, .type = COLUMN_NUMBER, .unit = UNIT_BYTES_PER_S},
    {.key = "history", .title = "LAST 60 S", .width = 9, .priority = 60, .align_right = true,
     .value = peak, .format = as_sparkline, .unit = UNIT_BYTES_PER_S},
    {.key = ""},
};

const column traffic_filter_keys[] = {
    {.key = "peer", .value = peer_id, .type = COLUMN_NUMBER},
    {.key = ""},
};
/* clang-format on */
