#include "follow/protocol/follower.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "app/xalloc.h"

enum {
    NO_SLOT = ENET_PROTOCOL_MAXIMUM_PEER_ID,
    REMEMBERED_CONNECTS = 1 << 14,
    UNANSWERED_CONNECTS = 3, /* ENet's first three span a second and a half */
    MAX_CONNECTIONS = 3 * NO_SLOT,
    UNOPENED_MS = 35000, /* ENet gives up sooner */
    LAST_DATAGRAMS_MS = 2000,
    ENDED_KEPT_MS = 10000
};

/* A connect, remembered until the server answers because only the connect has its data. */
typedef struct connect_attempt {
    uint32_t connect_id, connect_data;
    uint16_t port;
    uint8_t count;
    bool answered;
} connect_attempt;

struct follower {
    follow_config config;
    format_detector *format;
    connection *by_key;
    connection *by_slot[NO_SLOT];
    connection *overheard;
    connect_attempt attempts[REMEMBERED_CONNECTS];
    size_t held_bytes;
    uint64_t now_ms, served_ms, next_second_ms;
    /* `served_ms` a second ago. A server that has just woken from a stall has yet to send. */
    uint64_t settled_ms;
    bool seen_enet, reported_dtls, reported_compressor;
    uint16_t unreadable_port; /* of the last connect that could not be read */
};

/* The reading of one datagram. */
typedef struct arrival {
    follower *self;
    connection *conn;
    bool from_player;
    uint64_t time_us;
    parsed_datagram datagram;
} arrival;

follower *follower_create(const follow_config *config)
{
    follower *self = xcalloc(1, sizeof *self);
    self->config = *config;
    self->format = format_create();
    return self;
}

void *follower_user(const follower *self)
{
    return self->config.user;
}

format_detector *follower_format(const follower *self)
{
    return self->format;
}

bool follower_has_seen_enet(const follower *self)
{
    return self->seen_enet;
}

static connection_key key_of(const socket_address *address, uint16_t player_slot)
{
    connection_key key = {.port = address->port, .player_slot = player_slot};
    memcpy(key.ip, address->ip, sizeof key.ip);
    return key;
}

static connection *find(const follower *self, const socket_address *address, uint16_t player_slot)
{
    connection_key key = key_of(address, player_slot);
    connection *found;
    HASH_FIND(hh, self->by_key, &key, sizeof key, found);
    return found;
}

static bool is_at(const connection *conn, const socket_address *address)
{
    return conn->key.port == address->port &&
           memcmp(conn->key.ip, address->ip, sizeof address->ip) == 0;
}

static void remove_connection(follower *self, connection *conn)
{
    if (conn->state == CONNECTION_OVERHEARD)
        DL_DELETE(self->overheard, conn);
    else if (self->by_slot[conn->id.server_slot] == conn)
        self->by_slot[conn->id.server_slot] = NULL;
    /* NOLINTNEXTLINE(clang-analyzer-*): it cannot tell that the connection is in the table */
    HASH_DELETE(hh, self->by_key, conn);
    for (size_t i = 0; i < COUNT(conn->streams); i++) {
        stream_free(&conn->streams[i], &self->held_bytes);
        free(conn->meters[i]);
    }
    free(conn);
}

void follower_destroy(follower *self)
{
    while (self->by_key)
        remove_connection(self, self->by_key);
    format_destroy(self->format);
    free(self);
}

static void end(follower *self, connection *conn, follow_end why, uint32_t code)
{
    if (conn->state == CONNECTION_OVERHEARD || conn->state == CONNECTION_ENDED)
        return;
    bool was_open = conn->state == CONNECTION_OPEN;
    conn->state = CONNECTION_ENDED;
    conn->ended_ms = self->now_ms;
    for (size_t i = 0; i < COUNT(conn->streams); i++)
        stream_free(&conn->streams[i], &self->held_bytes);
    if (was_open)
        self->config.handlers->ended(self->config.user, conn, why, code);
}

static follow_end why_dropped(const connection *conn)
{
    if (conn->departure.after_gap)
        return FOLLOW_UNSEEN;
    return conn->departure.unanswered.first_ms ? FOLLOW_TIMED_OUT : FOLLOW_FORGOTTEN;
}

/* The server has one connection in a slot, so any other there has ended. */
static void take_slot(follower *self, connection *conn)
{
    connection *earlier = self->by_slot[conn->id.server_slot];
    if (earlier)
        end(self, earlier, why_dropped(earlier), 0);
    self->by_slot[conn->id.server_slot] = conn;
}

/* Replaces any connection with the same address and player's slot. NULL if there are too many. */
static connection *add_connection(follower *self, const connection_id *id, connection_state state)
{
    connection *earlier = find(self, &id->address, id->player_slot);
    if (earlier) {
        end(self, earlier, earlier->departure.after_gap ? FOLLOW_UNSEEN : FOLLOW_RECONNECTED, 0);
        remove_connection(self, earlier);
    }
    if (state == CONNECTION_OVERHEARD && HASH_COUNT(self->by_key) >= MAX_CONNECTIONS)
        return NULL;
    connection *conn = xcalloc(1, sizeof *conn);
    *conn =
        (connection){.id = *id,
                     .state = state,
                     .follower = self,
                     .meters = {xcalloc(1, sizeof(ack_meter)),
                                self->config.may_be_player ? xcalloc(1, sizeof(ack_meter)) : NULL},
                     .departure = departure_start(self->now_ms, false),
                     .counted_ms = self->now_ms,
                     .key = key_of(&id->address, id->player_slot)};
    conn->streams[0].joined_late = conn->streams[1].joined_late = state != CONNECTION_ACCEPTED;
    HASH_ADD(hh, self->by_key, key, sizeof conn->key, conn);
    xcheck_ok(HASH_ADDED(conn));
    if (state == CONNECTION_OVERHEARD)
        DL_APPEND(self->overheard, conn);
    else
        take_slot(self, conn);
    return conn;
}

static void open_connection(follower *self, connection *conn)
{
    bool is_new = conn->state == CONNECTION_ACCEPTED;
    conn->state = CONNECTION_OPEN;
    self->seen_enet = true;
    self->config.handlers->opened(self->config.user, conn, is_new);
}

connection *follower_restore(follower *self, const connection_id *id, uint64_t now_ms)
{
    if (id->server_slot >= NO_SLOT || id->player_slot >= NO_SLOT)
        return NULL;
    self->now_ms = now_ms;
    connection *conn = add_connection(self, id, CONNECTION_OPEN);
    conn->departure.after_gap = true;
    open_connection(self, conn);
    return conn;
}

static datagram_command first_command(datagram_body *body)
{
    const uint8_t *start = body->at;
    datagram_command first = {0};
    datagram_next_command(body, &first);
    body->at = start;
    return first;
}

static uint32_t connect_id_in(const datagram_command *command)
{
    uint32_t connect_id; /* a connect and its answer have it at the same offset */
    memcpy(&connect_id, DATAGRAM_FIELD(command, connect.connectID), sizeof connect_id);
    return connect_id;
}

static connect_attempt *attempt_of(follower *self, uint32_t connect_id, uint16_t port)
{
    return &self->attempts[((connect_id ^ port) * 0x9E3779B1U >> 16) % REMEMBERED_CONNECTS];
}

bool follower_read_connect(follower *self, const follow_datagram *in, connection_id *out)
{
    parsed_datagram datagram;
    if (!format_read_header(in->data, in->size, &datagram) || datagram.slot != NO_SLOT ||
        !format_read_body(self->format, false, &datagram))
        return false;
    datagram_command command = first_command(&datagram.body);
    if (command.kind != ENET_PROTOCOL_COMMAND_CONNECT)
        return false;
    *out = (connection_id){
        .address = in->player,
        .player_slot = datagram_u16(DATAGRAM_FIELD(&command, connect.outgoingPeerID)) & NO_SLOT,
        .connect_id = connect_id_in(&command),
        .connect_data = datagram_u32(DATAGRAM_FIELD(&command, connect.data)),
        .saw_connect = true};
    if (datagram.has_checksum)
        out->checksum = format_crc32_matches(&datagram, 0) ? CHECKSUM_CRC32 : CHECKSUM_OTHER;
    return true;
}

static void report(const follower *self, follow_problem which, const socket_address *player)
{
    self->config.handlers->problem(self->config.user, which, player);
}

static void note_connect(follower *self, const follow_datagram *in)
{
    connection_id id;
    if (!follower_read_connect(self, in, &id)) {
        self->unreadable_port = in->player.port;
        return;
    }
    connect_attempt *attempt = attempt_of(self, id.connect_id, id.address.port);
    connection *earlier = find(self, &id.address, id.player_slot);
    if (earlier && earlier->id.connect_id != id.connect_id)
        earlier->player_was_told = earlier->state == CONNECTION_ENDED;
    if (attempt->connect_id != id.connect_id || attempt->port != id.address.port)
        *attempt = (connect_attempt){
            .connect_id = id.connect_id, .connect_data = id.connect_data, .port = id.address.port};
    if (!attempt->answered && attempt->count <= UNANSWERED_CONNECTS &&
        attempt->count++ == UNANSWERED_CONNECTS)
        report(self, FOLLOW_UNANSWERED, &in->player);
}

static connection *accept_connection(follower *self, connection *earlier, connection_id id,
                                     const datagram_command *answer)
{
    id.connect_id = connect_id_in(answer);
    if (earlier && earlier->id.connect_id == id.connect_id)
        return earlier;
    connect_attempt *attempt = attempt_of(self, id.connect_id, id.address.port);
    id.server_slot = datagram_u16(DATAGRAM_FIELD(answer, verifyConnect.outgoingPeerID));
    id.server_session = *DATAGRAM_FIELD(answer, verifyConnect.outgoingSessionID);
    id.saw_connect = attempt->connect_id == id.connect_id && attempt->port == id.address.port;
    id.connect_data = id.saw_connect ? attempt->connect_data : 0;
    attempt->answered |= id.saw_connect;
    return id.server_slot < NO_SLOT ? add_connection(self, &id, CONNECTION_ACCEPTED) : NULL;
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

/* The connection that a readable datagram of the server's belongs to or begins, or NULL. */
static connection *route_from_server(follower *self, connection *known,
                                     const socket_address *player, parsed_datagram *datagram)
{
    datagram_command first = first_command(&datagram->body);
    const connection_id id = {.address = *player,
                              .player_slot = datagram->slot,
                              .player_session = datagram->session,
                              .checksum =
                                  datagram->has_checksum ? CHECKSUM_UNKNOWN : CHECKSUM_NONE};
    if (first.kind == ENET_PROTOCOL_COMMAND_VERIFY_CONNECT)
        return accept_connection(self, known, id, &first);
    bool same = known && known->id.player_session == datagram->session;
    if (same &&
        (known->state != CONNECTION_ENDED || self->now_ms < known->ended_ms + LAST_DATAGRAMS_MS))
        return known;
    /* Another session on a current connection is that of an older one that the server still has. */
    if (known && known->state != CONNECTION_ENDED && !known->departure.after_gap)
        return NULL;
    return shows_open_connection(datagram) ? add_connection(self, &id, CONNECTION_OVERHEARD) : NULL;
}

/* An overheard connection opens when its player acknowledges the server's datagram. That shows it
 * to be ENet, and tells apart several connections from one port. */
static connection *open_overheard(arrival *in, const socket_address *player)
{
    follower *self = in->self;
    const uint8_t *start = in->datagram.body.at;
    connection *conn = NULL;
    for (datagram_ack ack; !conn && datagram_next_ack(&in->datagram.body, &ack);)
        DL_FOREACH(self->overheard, conn)
    if (is_at(conn, player) && ack_meter_acknowledged(conn->meters[false], &ack, in->time_us))
        break;
    in->datagram.body.at = start;
    if (!conn)
        return NULL;
    DL_DELETE(self->overheard, conn);
    conn->id.server_slot = in->datagram.slot;
    conn->id.server_session = in->datagram.session;
    take_slot(self, conn);
    *link_stats_now(&conn->meters[false]->stats) = (link_stats_second){0};
    conn->counted_ms = self->now_ms;
    open_connection(self, conn);
    return conn;
}

/* A stream's direction and connection, for deliver(). */
typedef struct stream_owner {
    connection *conn;
    bool from_player;
} stream_owner;

static void deliver(void *user, const stream_packet *packet)
{
    const stream_owner *owner = user;
    connection *conn = owner->conn;
    if (conn->delivery.stage == DELIVERY_UNSENT && !owner->from_player &&
        packet->delivery == STREAM_RELIABLE && packet->channel == conn->delivery.channel &&
        packet->size == conn->delivery.size) {
        conn->delivery.stage = DELIVERY_SENT;
        conn->delivery.sequence = packet->sequence;
    }
    const follow_config *config = &conn->follower->config;
    config->handlers->packet(config->user, conn, owner->from_player, packet);
}

static stream_context context_of(follower *self, stream_owner *owner)
{
    return (stream_context){.deliver = deliver,
                            .user = owner,
                            .now_ms = self->now_ms,
                            .held_by_all = &self->held_bytes};
}

static void read_acknowledgement(const arrival *in, const datagram_command *command)
{
    connection *conn = in->conn;
    stream_owner sender = {.conn = conn, .from_player = !in->from_player};
    const datagram_ack ack = datagram_ack_of(command);
    if (conn->meters[sender.from_player])
        ack_meter_acknowledged(conn->meters[sender.from_player], &ack, in->time_us);
    if (conn->state == CONNECTION_OPEN && in->self->config.is_capture) {
        const stream_context context = context_of(in->self, &sender);
        stream_acknowledged(&conn->streams[sender.from_player], ack.channel, ack.sequence,
                            &context);
    }
    if (!in->from_player)
        return;
    bool is_control = ack.channel == DATAGRAM_CONTROL_CHANNEL;
    if (conn->state == CONNECTION_ACCEPTED && is_control && ack.sequence == 1)
        open_connection(in->self, conn);
    if (conn->state == CONNECTION_ENDED && is_control && ack.sequence == FORMAT_DISCONNECT_SEQUENCE)
        conn->player_was_told = true;
    if (conn->delivery.stage == DELIVERY_SENT && ack.channel == conn->delivery.channel &&
        ack.sequence == conn->delivery.sequence)
        conn->delivery.stage = DELIVERY_DONE;
}

static void read_commands(arrival *in)
{
    connection *conn = in->conn;
    stream_owner owner = {.conn = conn, .from_player = in->from_player};
    const stream_context context = context_of(in->self, &owner);
    ack_meter *meter = in->datagram.has_time ? conn->meters[in->from_player] : NULL;
    for (datagram_command command; datagram_next_command(&in->datagram.body, &command);) {
        /* The server sends packets only once it is connected, so we missed the acknowledgement. */
        if (conn->state == CONNECTION_ACCEPTED && !in->from_player &&
            command.kind > ENET_PROTOCOL_COMMAND_DISCONNECT)
            open_connection(in->self, conn);
        departure_note_command(&conn->departure, in->from_player, &command);
        if (command.wants_ack && meter) {
            ack_meter_sent(meter, &command, in->datagram.time, in->time_us);
            meter = NULL;
        }
        if (command.kind == ENET_PROTOCOL_COMMAND_ACKNOWLEDGE)
            read_acknowledgement(in, &command);
        else if (command.kind == ENET_PROTOCOL_COMMAND_DISCONNECT)
            end(in->self, conn, in->from_player ? FOLLOW_PLAYER_LEFT : FOLLOW_SERVER_CLOSED,
                datagram_u32(DATAGRAM_FIELD(&command, disconnect.data)));
        else if (conn->state == CONNECTION_OPEN)
            stream_read(&conn->streams[in->from_player], &command, &context);
        else if (conn->state == CONNECTION_ACCEPTED && in->from_player)
            return; /* as ENet does */
    }
}

static void note_unreadable(follower *self, const follow_datagram *in,
                            const parsed_datagram *datagram, connection *conn)
{
    if (conn) {
        conn->unreadable_ms = self->now_ms;
        departure_note_command(&conn->departure, in->from_player, NULL);
    }
    if (!datagram->compressed || in->from_player ||
        !(conn || in->player.port == self->unreadable_port))
        return;
    if (!self->reported_compressor)
        report(self, FOLLOW_OTHER_COMPRESSOR, &in->player);
    self->reported_compressor = true;
}

static connection *find_by_header(const follower *self, const follow_datagram *in,
                                  const parsed_datagram *header)
{
    if (!in->from_player)
        return find(self, &in->player, header->slot);
    connection *conn = self->by_slot[header->slot];
    return conn && conn->id.server_session == header->session && is_at(conn, &in->player) ? conn
                                                                                          : NULL;
}

static void count_datagram(connection *conn, const follow_datagram *in, uint64_t now_ms)
{
    link_stats_second *second = link_stats_now(&conn->meters[false]->stats);
    *(in->from_player ? &second->bytes_in : &second->bytes_out) += (uint32_t)in->size;
    departure_note_datagram(&conn->departure, in->from_player, now_ms);
}

void follower_read(follower *self, const follow_datagram *in)
{
    arrival read;
    follower_advance(self, in->time_us / 1000, in->from_player ? 0 : in->time_us / 1000);
    if (in->from_player && !self->seen_enet && !self->reported_dtls &&
        datagram_is_dtls_hello(in->data, in->size)) {
        self->reported_dtls = true;
        report(self, FOLLOW_DTLS, &in->player);
    }
    if (!format_read_header(in->data, in->size, &read.datagram))
        return;
    if (read.datagram.slot == NO_SLOT) {
        if (in->from_player)
            note_connect(self, in);
        return;
    }
    connection *conn = find_by_header(self, in, &read.datagram);
    if (in->from_player && !conn && !self->overheard)
        return;
    read.self = self;
    read.from_player = in->from_player;
    read.time_us = in->time_us;
    if (!format_read_body(self->format, !in->from_player, &read.datagram)) {
        note_unreadable(self, in, &read.datagram, conn);
        if (conn)
            count_datagram(conn, in, self->now_ms);
        return;
    }
    if (!in->from_player)
        conn = route_from_server(self, conn, &in->player, &read.datagram);
    else if ((!conn || conn->state == CONNECTION_ENDED) && self->overheard)
        conn = (read.conn = open_overheard(&read, &in->player)) ? read.conn : conn;
    if (!conn || !connection_check_sum(conn, in->from_player, &read.datagram))
        return;
    count_datagram(conn, in, self->now_ms);
    read.conn = conn;
    read_commands(&read);
}

static void update_open(follower *self, connection *conn)
{
    static const follow_end ends[] = {[DEPARTURE_TIMED_OUT] = FOLLOW_TIMED_OUT,
                                      [DEPARTURE_FORGOTTEN] = FOLLOW_FORGOTTEN,
                                      [DEPARTURE_UNSEEN] = FOLLOW_UNSEEN};
    departure_cause cause = departure_check(&conn->departure, self->settled_ms);
    if (cause != DEPARTURE_NONE) {
        end(self, conn, ends[cause], 0);
        return;
    }
    for (size_t i = 0; i < COUNT(conn->streams); i++) {
        stream_owner owner = {.conn = conn, .from_player = i};
        const stream_context context = context_of(self, &owner);
        stream_expire(&conn->streams[i], &context);
    }
    pt_link link = connection_figures(conn, self->now_ms);
    uint64_t heard_until_ms = self->config.is_capture ? self->now_ms : self->served_ms;
    self->config.handlers->figures(self->config.user, conn, &link,
                                   connection_silence_ms(conn, heard_until_ms));
}

static bool has_expired(const follower *self, const connection *conn)
{
    if (conn->state == CONNECTION_ENDED)
        return self->now_ms >= conn->ended_ms + ENDED_KEPT_MS;
    return self->now_ms >= conn->departure.server_ms + UNOPENED_MS;
}

void follower_advance(follower *self, uint64_t now_ms, uint64_t served_ms)
{
    self->now_ms = MAX(self->now_ms, now_ms);
    self->served_ms = MAX(self->served_ms, served_ms);
    if (self->now_ms < self->next_second_ms)
        return;
    self->next_second_ms = self->now_ms + 1000;
    for (connection *conn = self->by_key, *next; conn; conn = next) {
        next = conn->hh.next;
        if (conn->state == CONNECTION_OPEN)
            update_open(self, conn);
        else if (has_expired(self, conn))
            remove_connection(self, conn);
    }
    self->settled_ms = self->served_ms;
}

void follower_note_gap(follower *self, uint64_t now_ms)
{
    self->now_ms = MAX(self->now_ms, now_ms);
    for (connection *conn = self->by_key; conn; conn = conn->hh.next)
        connection_restart(conn, self->now_ms, &self->held_bytes);
}

void follower_end_all(follower *self)
{
    for (connection *conn = self->by_key; conn; conn = conn->hh.next)
        end(self, conn, FOLLOW_SOCKET_CLOSED, 0);
}

bool follower_player_was_told(const follower *self, const connection_id *id)
{
    const connection *conn = find(self, &id->address, id->player_slot);
    return conn && (conn->player_was_told || conn->id.connect_id != id->connect_id);
}
