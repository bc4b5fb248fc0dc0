#include "follow/protocol/handshake.h"

#include <string.h>

#include "base/util.h"

enum { UNANSWERED_CONNECTS = 3 }; /* ENet's first three span a second and a half */

/* A connect and its answer have the fields that these two read at the same offsets. */
static uint32_t connect_id_in(const datagram_command *command)
{
    uint32_t connect_id;
    memcpy(&connect_id, DATAGRAM_FIELD(command, connect.connectID), sizeof connect_id);
    return connect_id;
}

static uint8_t channel_count_in(const datagram_command *command)
{
    uint32_t count = datagram_u32(DATAGRAM_FIELD(command, connect.channelCount));
    return count <= ENET_PROTOCOL_MAXIMUM_CHANNEL_COUNT ? (uint8_t)count : 0;
}

static bool read_connect_as(format_detector *format, bool has_checksum, parsed_datagram *datagram,
                            datagram_command *connect)
{
    if (!format_read_player_body(format, has_checksum, datagram))
        return false;
    *connect = format_first_command(datagram);
    return connect->kind == ENET_PROTOCOL_COMMAND_CONNECT && channel_count_in(connect);
}

bool handshake_read_connect(format_detector *format, const socket_address *player,
                            parsed_datagram *datagram, connection_id *out)
{
    bool likely = format_has_checksum(format, false);
    datagram_command connect;
    if (datagram->slot != FORMAT_NO_SLOT || (!read_connect_as(format, likely, datagram, &connect) &&
                                             !read_connect_as(format, !likely, datagram, &connect)))
        return false;
    *out = (connection_id){.address = *player,
                           .player_slot =
                               datagram_u16(DATAGRAM_FIELD(&connect, connect.outgoingPeerID)) &
                               FORMAT_NO_SLOT,
                           .connect_id = connect_id_in(&connect),
                           .connect_data = datagram_u32(DATAGRAM_FIELD(&connect, connect.data)),
                           .saw_connect = true};
    if (datagram->has_checksum)
        out->checksum = format_crc32_matches(datagram, 0) ? CHECKSUM_CRC32 : CHECKSUM_OTHER;
    return true;
}

static connect_attempt *place_of(recent_connects *self, const connection_id *id)
{
    uint32_t hash = (id->connect_id ^ id->address.port) * 0x9E3779B1U >> 16;
    return &self->attempts[hash % COUNT(self->attempts)];
}

static bool is_attempt_of(const connect_attempt *attempt, const connection_id *id)
{
    return attempt->connect_id == id->connect_id && attempt->port == id->address.port;
}

bool handshake_note_connect(recent_connects *self, const connection_id *id)
{
    connect_attempt *attempt = place_of(self, id);
    if (!is_attempt_of(attempt, id))
        *attempt = (connect_attempt){.connect_id = id->connect_id,
                                     .connect_data = id->connect_data,
                                     .port = id->address.port};
    if (attempt->answered || attempt->count > UNANSWERED_CONNECTS)
        return false;
    return attempt->count++ == UNANSWERED_CONNECTS;
}

uint8_t handshake_read_answer(recent_connects *self, const datagram_command *answer,
                              connection_id *id)
{
    id->connect_id = connect_id_in(answer);
    id->server_slot = datagram_u16(DATAGRAM_FIELD(answer, verifyConnect.outgoingPeerID));
    id->server_session = *DATAGRAM_FIELD(answer, verifyConnect.outgoingSessionID);
    connect_attempt *attempt = place_of(self, id);
    if (is_attempt_of(attempt, id)) {
        attempt->answered = true;
        id->saw_connect = true;
        id->connect_data = attempt->connect_data;
    }
    return connection_id_is_valid(id) ? channel_count_in(answer) : 0;
}
