#include "follow/protocol/follower.h"

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "follow/protocol/commands.h"
#include "follow/protocol/handshake.h"

enum {
    UNOPENED_MS = 35000, /* ENet gives up sooner */
    LAST_DATAGRAMS_MS = 2000,
    ENDED_KEPT_MS = 10000
};

struct follower {
    connection_table table;
    format_detector *format;
    recent_connects connects;
    uint64_t served_ms, next_second_ms;
    /* `served_ms` a second ago. A server that has just woken from a stall has yet to send. */
    uint64_t settled_ms;
    bool reported_dtls, reported_compressor;
    uint16_t unreadable_port;   /* of the last compressed connect that could not be read */
    socket_address dialled[16]; /* where the server has lately connected to, as a client */
    size_t dial_count;
};

follower *follower_create(const follow_config *config)
{
    follower *self = xcalloc(1, sizeof *self);
    self->table.owner = self;
    self->table.config = *config;
    self->format = format_create();
    return self;
}

void follower_destroy(follower *self)
{
    while (self->table.all)
        connection_table_remove(&self->table, self->table.all);
    format_destroy(self->format);
    free(self);
}

void *follower_user(const follower *self)
{
    return self->table.config.user;
}

format_detector *follower_format(const follower *self)
{
    return self->format;
}

bool follower_has_seen_enet(const follower *self)
{
    return self->table.has_opened;
}

static void report(const follower *self, follow_problem which, const follow_datagram *in)
{
    self->table.config.handlers->problem(self->table.config.user, which, &in->player);
}

static void check_for_dtls(follower *self, const follow_datagram *in)
{
    if (self->table.has_opened || self->reported_dtls)
        return;
    self->reported_dtls = in->from_player ? datagram_is_dtls_hello(in->data, in->size)
                                          : format_is_dtls(in->data, in->size);
    if (self->reported_dtls)
        report(self, FOLLOW_DTLS, in);
}

static void read_connect(follower *self, const follow_datagram *in, parsed_datagram *datagram)
{
    connection_id id;
    if (!handshake_read_connect(self->format, &in->player, datagram, &id)) {
        if (datagram->compressed && datagram->has_time && datagram->session == 0)
            self->unreadable_port = in->player.port;
        return;
    }
    connection *earlier = connection_table_find(&self->table, &id.address, id.player_slot);
    if (earlier && earlier->state == CONNECTION_ENDED && earlier->id.connect_id != id.connect_id)
        earlier->player_was_told = true;
    if (handshake_note_connect(&self->connects, &id))
        report(self, FOLLOW_UNANSWERED, in);
}

static void read_on_connection(follower *self, connection *conn, const follow_datagram *in,
                               parsed_datagram *datagram)
{
    if (!conn || !connection_check_sum(conn, in->from_player, datagram))
        return;
    connection_note_datagram(conn, in->from_player, in->size, self->table.now_ms);
    follow_commands(&self->table, conn, in, datagram);
}

static void read_from_player(follower *self, const follow_datagram *in, parsed_datagram *datagram)
{
    connection_table *table = &self->table;
    connection *conn = connection_table_find_receiver(table, &in->player, datagram);
    if (table->overheard && (!conn || conn->state == CONNECTION_ENDED) &&
        format_read_player_body(self->format, format_has_checksum(self->format, false), datagram)) {
        connection *opened = connection_table_open_overheard(table, &in->player, datagram);
        conn = opened ? opened : conn;
    }
    if (!conn)
        return;
    if (format_read_player_body(self->format, conn->id.checksum != CHECKSUM_NONE, datagram))
        read_on_connection(self, conn, in, datagram);
    else if (datagram->compressed && !format_knows_compression(self->format))
        connection_note_unreadable(conn, true, in->size, table->now_ms);
}

static connection *read_answer(follower *self, connection *known, connection_id id,
                               const datagram_command *answer)
{
    uint8_t channel_count = handshake_read_answer(&self->connects, answer, &id);
    if (!channel_count)
        return NULL;
    if (known && known->id.connect_id == id.connect_id && known->id.server_slot == id.server_slot &&
        known->id.server_session == id.server_session)
        return known;
    connection *conn = connection_table_add(&self->table, &id, CONNECTION_ACCEPTED);
    conn->streams[true].channel_limit = channel_count;
    return conn;
}

/* Whether the server would send this only on an open connection. */
static bool shows_open_connection(parsed_datagram *datagram)
{
    const uint8_t *start = datagram->body.at;
    bool wants_ack = false;
    bool disconnects = false;
    for (datagram_command command; datagram_next_command(&datagram->body, &command);) {
        wants_ack |= command.wants_ack;
        disconnects |= command.kind == ENET_PROTOCOL_COMMAND_DISCONNECT;
    }
    datagram->body.at = start;
    return datagram->has_time && wants_ack && !disconnects;
}

static connection_id id_from_header(const follow_datagram *in, const parsed_datagram *datagram)
{
    return (connection_id){.address = in->player,
                           .player_slot = datagram->slot,
                           .player_session = datagram->session,
                           .checksum = datagram->has_checksum ? CHECKSUM_UNKNOWN : CHECKSUM_NONE};
}

static bool has_dialled(const follower *self, const socket_address *address)
{
    for (size_t i = 0; i < MIN(self->dial_count, COUNT(self->dialled)); i++)
        if (self->dialled[i].port == address->port &&
            memcmp(self->dialled[i].ip, address->ip, sizeof address->ip) == 0)
            return true;
    return false;
}

/* The connection that a readable datagram of the server's belongs to or begins, or NULL. */
static connection *route_from_server(follower *self, connection *known, const follow_datagram *in,
                                     parsed_datagram *datagram)
{
    const datagram_command first = format_first_command(datagram);
    if (first.kind == ENET_PROTOCOL_COMMAND_VERIFY_CONNECT)
        return read_answer(self, known, id_from_header(in, datagram), &first);
    bool is_current = known && known->state != CONNECTION_ENDED;
    if (known && known->id.player_session == datagram->session &&
        (is_current || self->table.now_ms < known->ended_ms + LAST_DATAGRAMS_MS))
        return known;
    /* Another session on a current connection is that of an older one that the server still has. */
    if ((is_current && !known->departure.gap_ends_ms) || !shows_open_connection(datagram) ||
        has_dialled(self, &in->player))
        return NULL;
    const connection_id id = id_from_header(in, datagram);
    return connection_table_add(&self->table, &id, CONNECTION_OVERHEARD);
}

static void note_other_compressor(follower *self, const follow_datagram *in)
{
    format_forget_compression(self->format);
    if (!self->reported_compressor)
        report(self, FOLLOW_OTHER_COMPRESSOR, in);
    self->reported_compressor = true;
}

static void read_from_server(follower *self, const follow_datagram *in, parsed_datagram *datagram)
{
    connection *known = connection_table_find(&self->table, &in->player, datagram->slot);
    if (format_read_server_body(self->format, datagram)) {
        read_on_connection(self, route_from_server(self, known, in, datagram), in, datagram);
    } else if (datagram->compressed && known && known->id.player_session == datagram->session) {
        connection_note_unreadable(known, false, in->size, self->table.now_ms);
        note_other_compressor(self, in);
    } else if (datagram->compressed && datagram->has_time && !self->table.has_opened &&
               in->player.port == self->unreadable_port) {
        note_other_compressor(self, in);
    }
}

void follower_read(follower *self, const follow_datagram *in)
{
    follower_advance(self, in->time_us / 1000, in->from_player ? 0 : in->time_us / 1000);
    check_for_dtls(self, in);
    parsed_datagram datagram;
    if (!format_read_header(in->data, in->size, &datagram))
        return;
    if (datagram.slot != FORMAT_NO_SLOT && in->from_player)
        read_from_player(self, in, &datagram);
    else if (datagram.slot != FORMAT_NO_SLOT)
        read_from_server(self, in, &datagram);
    else if (in->from_player)
        read_connect(self, in, &datagram);
    else if (!has_dialled(self, &in->player))
        self->dialled[self->dial_count++ % COUNT(self->dialled)] = in->player;
}

bool follower_read_connect(follower *self, const follow_datagram *in, connection_id *out)
{
    parsed_datagram datagram;
    return format_read_header(in->data, in->size, &datagram) &&
           handshake_read_connect(self->format, &in->player, &datagram, out);
}

static void update_open(follower *self, connection *conn)
{
    const follow_config *config = &self->table.config;
    if (departure_is_certain(&conn->departure, self->settled_ms, config->may_be_player)) {
        connection_table_end_dropped(&self->table, conn);
        return;
    }
    follow_overdue_packets(&self->table, conn);
    pt_link link = connection_figures(conn, self->table.now_ms);
    uint64_t heard_until_ms = config->is_capture ? self->table.now_ms : self->served_ms;
    config->handlers->figures(config->user, conn, &link,
                              connection_silence_ms(conn, heard_until_ms));
}

static bool has_expired(const connection *conn, uint64_t now_ms)
{
    if (conn->state == CONNECTION_ENDED)
        return now_ms >= conn->ended_ms + ENDED_KEPT_MS;
    return now_ms >= conn->departure.server_ms + UNOPENED_MS;
}

static void end_second(follower *self)
{
    for (connection *conn = self->table.all, *next; conn; conn = next) {
        next = conn->hh.next;
        if (conn->state == CONNECTION_OPEN)
            update_open(self, conn);
        else if (has_expired(conn, self->table.now_ms))
            connection_table_remove(&self->table, conn);
    }
    self->settled_ms = self->served_ms;
    self->next_second_ms = self->table.now_ms + 1000;
}

void follower_advance(follower *self, uint64_t now_ms, uint64_t served_ms)
{
    self->table.now_ms = MAX(self->table.now_ms, now_ms);
    self->served_ms = MAX(self->served_ms, served_ms);
    if (self->table.now_ms >= self->next_second_ms)
        end_second(self);
}

void follower_note_gap(follower *self, uint64_t now_ms)
{
    self->table.now_ms = MAX(self->table.now_ms, now_ms);
    for (connection *conn = self->table.all; conn; conn = conn->hh.next)
        connection_restart(conn, self->table.now_ms, &self->table.held_bytes);
}

void follower_end_all(follower *self)
{
    for (connection *conn = self->table.all; conn; conn = conn->hh.next)
        connection_table_end(&self->table, conn, FOLLOW_SOCKET_CLOSED, 0);
}

connection *follower_restore(follower *self, const connection_id *id, uint64_t now_ms)
{
    if (!connection_id_is_valid(id))
        return NULL;
    self->table.now_ms = MAX(self->table.now_ms, now_ms);
    connection *conn = connection_table_add(&self->table, id, CONNECTION_OPEN);
    departure_note_gap(&conn->departure, self->table.now_ms);
    connection_table_open(&self->table, conn);
    return conn;
}

bool follower_player_was_told(const follower *self, const connection_id *id)
{
    const connection *conn = connection_table_find(&self->table, &id->address, id->player_slot);
    return conn && (conn->player_was_told || conn->id.connect_id != id->connect_id);
}
