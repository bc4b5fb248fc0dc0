#include "agent/admin/publish.h"

#include "agent/commands/commands.h"
#include "agent/commands/settings.h"
#include "agent/core/event_ring.h"
#include "agent/tables/peer_row.h"
#include "agent/tables/records.h"
#include "agent/tables/status.h"
#include "agent/tables/stored_rows.h"

enum {
    /* Leaves room in a frame for the largest row. With a usual last row and its seal, a frame fills
     * three of ENet's fragments of 1,372 bytes; a few bytes more would cost a fourth datagram. */
    FRAME_TARGET = 4000,
    UPDATE_BYTES = 48 * 1024, /* encoded in one update, for all consoles */
    UPDATE_SLOTS = 256 * 1024 /* looked at in one update */
};

/* Writes one row as one message, leaving out what the role may not see. */
typedef void (*row_writer)(pt_writer *out, const void *member, pt_role role);

static const row_writer writers[TABLE_COUNT] = {
    [TABLE_TYPES] = type_row_write,   [TABLE_COMMANDS] = command_write,
    [TABLE_SETTINGS] = setting_write, [TABLE_PEERS] = peer_write,
    [TABLE_RECORDS] = record_write,   [TABLE_BANS] = ban_write,
    [TABLE_ADMINS] = admin_write};

typedef struct sending {
    pt_agent *agent;
    console *to;
    pt_writer frame;
    size_t bytes_left, slots_left;
} sending;

static void seal(sending *out)
{
    if (out->frame.size)
        console_send(out->to, &out->frame);
    out->bytes_left -= MIN(out->bytes_left, out->frame.size);
    out->frame = pt_writer_over(out->agent->outgoing, sizeof out->agent->outgoing);
}

/* Whether one more message may be written. */
static bool has_room(sending *out)
{
    if (out->frame.size >= FRAME_TARGET)
        seal(out);
    const console *to = out->to;
    /* The backlog counts too, because a console can acknowledge bytes that it has not had. */
    uint64_t in_flight =
        MAX(to->sent_bytes - to->acknowledged_bytes, link_backlog(to->secure.conn));
    return !to->broken && out->frame.size < out->bytes_left &&
           in_flight + out->frame.size < ADMIN_WINDOW;
}

static draft mark(sending *out, admin_message type, admin_table which)
{
    draft marker = message_begin(&out->frame, type);
    put_uint(marker, ROWS_TABLE, which);
    return marker;
}

static void mark_synced(sending *out, admin_table which)
{
    cursor *at = &out->to->cursors[which];
    if (!at->synced)
        mark(out, ADMIN_SYNCED, which);
    at->synced = true;
}

/* Each of these returns false if it had to stop, and then nothing less urgent is sent. */

static bool send_status(sending *out)
{
    console *to = out->to;
    if (out->agent->now_ms < to->next_status_ms)
        return true;
    if (!has_room(out))
        return false;
    status_write(&out->frame, out->agent, to->role);
    mark_synced(out, TABLE_STATUS);
    to->next_status_ms = out->agent->now_ms + MIN(to->refresh_ms, ADMIN_HEARTBEAT_MS);
    return true;
}

/* Deletions go before rows, because a game may use a record's id again. */
static bool send_deletions(sending *out, admin_table which)
{
    table *rows = &out->agent->tables[which];
    cursor *at = &out->to->cursors[which];
    while (at->bit && at->gone_seen < rows->gone_count) {
        if (!has_room(out))
            return false;
        if (table_overran(rows, at)) {
            mark(out, ADMIN_RESET, which);
            table_subscribe(rows, at, at->bit);
        } else {
            put_uint(mark(out, ADMIN_GONE, which), ROWS_ID, table_next_gone(rows, at));
        }
    }
    return true;
}

/* Starts the next pass if it is time. Only peers and records wait: they depend on the rest. */
static bool in_pass(sending *out, admin_table which)
{
    cursor *at = &out->to->cursors[which];
    uint64_t now_ms = out->agent->now_ms;
    if (at->bit && !at->passing &&
        (now_ms >= at->next_pass_ms || (which != TABLE_PEERS && which != TABLE_RECORDS))) {
        table_begin_pass(&out->agent->tables[which], at);
        at->next_pass_ms = out->to->next_status_ms;
        if (out->to->refresh_ms > ADMIN_HEARTBEAT_MS)
            at->next_pass_ms = now_ms + out->to->refresh_ms;
    }
    return at->passing;
}

static bool send_rows(sending *out, admin_table which)
{
    cursor *at = &out->to->cursors[which];
    if (!send_deletions(out, which))
        return false;
    if (!in_pass(out, which))
        return true;
    while (has_room(out)) {
        const void *member = table_next_dirty(&out->agent->tables[which], at, &out->slots_left);
        if (!member)
            break;
        writers[which](&out->frame, member, out->to->role);
    }
    if (!at->passing)
        mark_synced(out, which);
    return !at->passing;
}

/* A console that has fallen off the ring sees the gap in the entries' numbers. */
static bool send_ring(sending *out, admin_table which, const event_ring *ring, uint64_t *seen)
{
    const cursor *at = &out->to->cursors[which];
    if (!at->bit)
        return true;
    if (ring->count - *seen > ring->capacity)
        *seen = ring->count - ring->capacity;
    while (*seen < ring->count || !at->synced) {
        if (!has_room(out))
            return false;
        if (*seen < ring->count)
            event_ring_write(&out->frame, ring, ++*seen, out->to->role);
        if (*seen == ring->count)
            mark_synced(out, which);
    }
    return true;
}

static bool send_events(sending *out)
{
    return send_ring(out, TABLE_EVENTS, &out->agent->events, &out->to->events_seen);
}

/* A packet can hold anything, a password included, so for all but owners the table is empty. */
static bool send_packets(sending *out)
{
    if (out->to->role < PT_ROLE_OWNER)
        out->to->packets_seen = out->agent->packets.count;
    return send_ring(out, TABLE_PACKETS, &out->agent->packets, &out->to->packets_seen);
}

/* The rows on screen need not wait for a long pass to come round to them. */
static bool send_visible(sending *out, admin_table which, visible_rows *shown)
{
    const cursor *at = &out->to->cursors[which];
    if (!at->passing || out->agent->now_ms < shown->next_round_ms)
        return true;
    if (!send_deletions(out, which))
        return false;
    for (; shown->next < shown->count; shown->next++) {
        if (!has_room(out))
            return false;
        const void *member =
            table_take_if_dirty(&out->agent->tables[which], at, shown->ids[shown->next]);
        if (member)
            writers[which](&out->frame, member, out->to->role);
    }
    shown->next = 0;
    shown->next_round_ms = out->agent->now_ms + out->to->refresh_ms;
    return true;
}

static bool send_peers(sending *out)
{
    return (!in_pass(out, TABLE_PEERS) ||
            send_visible(out, TABLE_PEERS, &out->to->visible_peers)) &&
           send_rows(out, TABLE_PEERS);
}

static void serve(sending *out)
{
    if (send_status(out) && send_rows(out, TABLE_TYPES) && send_rows(out, TABLE_COMMANDS) &&
        send_rows(out, TABLE_SETTINGS) && send_peers(out) &&
        send_visible(out, TABLE_RECORDS, &out->to->visible_records) && send_events(out) &&
        send_rows(out, TABLE_ADMINS) && send_rows(out, TABLE_BANS) && send_rows(out, TABLE_RECORDS))
        send_packets(out);
    seal(out);
}

void publish(pt_agent *agent)
{
    sending out = {.agent = agent, .bytes_left = UPDATE_BYTES, .slots_left = UPDATE_SLOTS};
    out.frame = pt_writer_over(agent->outgoing, sizeof agent->outgoing);
    agent->first_served++;
    for (size_t i = 0; i < agent->console_count; i++) {
        out.to = agent->consoles[(agent->first_served + i) % agent->console_count];
        if (out.to->bit && agent->now_ms >= out.to->held_until_ms)
            serve(&out);
    }
}

void publish_subscribe(pt_agent *agent, console *to, unsigned tables)
{
    if (tables & TABLE_BIT(TABLE_RECORDS))
        tables |= TABLE_BIT(TABLE_TYPES);
    for (admin_table which = TABLE_TYPES; which < TABLE_COUNT; which++) {
        cursor *at = &to->cursors[which];
        if (!(tables & TABLE_BIT(which)))
            table_unsubscribe(&agent->tables[which], at);
        else if (!at->bit)
            table_subscribe(&agent->tables[which], at, to->bit);
    }
    to->next_status_ms = 0;
}
