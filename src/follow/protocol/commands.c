#include "follow/protocol/commands.h"

#include "base/util.h"

enum { VERIFY_SEQUENCE = 1 };

/* One end of a connection. */
typedef struct sender {
    connection_table *table;
    connection *conn;
    bool is_player;
} sender;

static void deliver(void *user, const stream_packet *packet)
{
    const sender *from = user;
    connection *conn = from->conn;
    if (conn->delivery.stage == DELIVERY_UNSENT && !from->is_player && packet->data &&
        packet->delivery == STREAM_RELIABLE && packet->channel == conn->delivery.channel &&
        packet->size == conn->delivery.size) {
        conn->delivery.stage = DELIVERY_SENT;
        conn->delivery.sequence = packet->sequence;
    }
    const follow_config *config = &from->table->config;
    config->handlers->packet(config->user, conn, from->is_player, packet);
}

static stream_context context_of(sender *from)
{
    return (stream_context){.deliver = deliver,
                            .user = from,
                            .now_ms = from->table->now_ms,
                            .held_by_all = &from->table->held_bytes};
}

static void note_players_ack(connection_table *table, connection *conn, const datagram_ack *ack)
{
    bool is_control = ack->channel == DATAGRAM_CONTROL_CHANNEL;
    if (conn->state == CONNECTION_ACCEPTED && is_control && ack->sequence == VERIFY_SEQUENCE)
        connection_table_open(table, conn);
    if (is_control && ack->sequence == FORMAT_DISCONNECT_SEQUENCE &&
        conn->state == CONNECTION_ENDED)
        conn->player_was_told = true;
    if (conn->delivery.stage == DELIVERY_SENT && ack->channel == conn->delivery.channel &&
        ack->sequence == conn->delivery.sequence)
        conn->delivery.stage = DELIVERY_DONE;
}

static void read_ack(const sender *from, const datagram_command *command, uint64_t time_us)
{
    connection *conn = from->conn;
    sender other = {.table = from->table, .conn = conn, .is_player = !from->is_player};
    const datagram_ack ack = datagram_ack_of(command);
    if (conn->meters[other.is_player])
        ack_meter_acknowledged(conn->meters[other.is_player], &ack, time_us);
    if (conn->state == CONNECTION_OPEN && conn->streams[other.is_player].may_miss) {
        const stream_context context = context_of(&other);
        stream_acknowledged(&conn->streams[other.is_player], ack.channel, ack.sequence, &context);
    }
    if (from->is_player)
        note_players_ack(from->table, conn, &ack);
}

/* False if ENet would ignore the rest of the datagram. */
static bool read_command(sender *from, const datagram_command *command, uint64_t time_us)
{
    connection *conn = from->conn;
    packet_stream *stream = &conn->streams[from->is_player];
    if (command->kind == ENET_PROTOCOL_COMMAND_ACKNOWLEDGE) {
        read_ack(from, command, time_us);
        return true;
    }
    if (command->kind == ENET_PROTOCOL_COMMAND_DISCONNECT) {
        connection_table_end(from->table, conn,
                             from->is_player ? FOLLOW_PLAYER_LEFT : FOLLOW_SERVER_CLOSED,
                             datagram_u32(DATAGRAM_FIELD(command, disconnect.data)));
        return true;
    }
    if (command->kind < ENET_PROTOCOL_COMMAND_DISCONNECT)
        return command->kind != ENET_PROTOCOL_COMMAND_CONNECT;
    /* The server sends the rest only once it is connected, so we missed the acknowledgement. */
    if (conn->state == CONNECTION_ACCEPTED && !from->is_player && stream->may_miss)
        connection_table_open(from->table, conn);
    if (conn->state != CONNECTION_OPEN)
        return conn->state != CONNECTION_ACCEPTED;
    const stream_context context = context_of(from);
    return stream_read(stream, command, &context);
}

void follow_commands(connection_table *table, connection *conn, const follow_datagram *in,
                     parsed_datagram *datagram)
{
    sender from = {.table = table, .conn = conn, .is_player = in->from_player};
    ack_meter *meter = conn->meters[in->from_player];
    for (datagram_command command; datagram_next_command(&datagram->body, &command);) {
        if (!read_command(&from, &command, in->time_us) ||
            (command.wants_ack && !datagram->has_time))
            return;
        departure_note_command(&conn->departure, in->from_player, &command);
        if (command.wants_ack && meter) {
            ack_meter_sent(meter, &command, datagram->time, in->time_us);
            meter = NULL;
        }
    }
}

void follow_overdue_packets(connection_table *table, connection *conn)
{
    for (size_t i = 0; i < COUNT(conn->streams); i++) {
        sender from = {.table = table, .conn = conn, .is_player = i};
        const stream_context context = context_of(&from);
        stream_expire(&conn->streams[i], &context);
    }
}
