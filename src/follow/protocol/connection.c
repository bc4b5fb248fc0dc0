#include "follow/protocol/connection.h"

#include "base/util.h"
#include "net/transport.h"

bool connection_id_is_valid(const connection_id *id)
{
    return id->server_slot < FORMAT_NO_SLOT && id->player_slot < FORMAT_NO_SLOT &&
           id->server_session < FORMAT_SESSIONS && id->player_session < FORMAT_SESSIONS &&
           (unsigned)id->checksum <= CHECKSUM_OTHER;
}

/* Any one checksum is a CRC-32 for some id, and a variant of CRC-32 gives the same id for all
 * datagrams of one size. So it takes two of different sizes to tell. */
static void learn_checksum(connection *self, const parsed_datagram *datagram)
{
    size_t size = (size_t)(datagram->body.end - datagram->body.at);
    uint32_t solved = format_solve_connect_id(datagram);
    if (!self->id.connect_id) {
        self->id.connect_id = solved;
        self->solved_size = size;
    } else if (solved != self->id.connect_id) {
        self->id.checksum = CHECKSUM_OTHER;
    } else if (size != self->solved_size) {
        self->id.checksum = CHECKSUM_CRC32;
    }
}

bool connection_check_sum(connection *self, bool from_player, const parsed_datagram *datagram)
{
    if (!datagram->has_checksum)
        return true;
    if (!from_player && self->id.checksum == CHECKSUM_UNKNOWN)
        learn_checksum(self, datagram);
    if (self->id.checksum != CHECKSUM_CRC32 || (!from_player && !self->replaced_another))
        return true;
    return format_crc32_matches(datagram, self->id.connect_id);
}

void connection_note_datagram(connection *self, bool from_player, size_t size, uint64_t now_ms)
{
    link_stats_second *second = link_stats_now(&self->meters[false]->stats);
    *(from_player ? &second->bytes_in : &second->bytes_out) += (uint32_t)size;
    departure_note_datagram(&self->departure, from_player, now_ms);
}

void connection_note_unreadable(connection *self, bool from_player, size_t size, uint64_t now_ms)
{
    connection_note_datagram(self, from_player, size, now_ms);
    departure_note_command(&self->departure, from_player, NULL);
    self->unreadable_ms = now_ms;
    self->streams[false].may_miss = self->streams[true].may_miss = true;
}

uint32_t connection_silence_ms(const connection *self, uint64_t now_ms)
{
    return (uint32_t)MIN(now_ms - MIN(now_ms, self->departure.player_ms), UINT32_MAX);
}

pt_link connection_figures(connection *self, uint64_t now_ms)
{
    bool silent = connection_silence_ms(self, now_ms) >= LINK_SILENT_MS;
    link_stats_second *second = link_stats_now(&self->meters[false]->stats);
    second->in_ms = second->out_ms = (uint32_t)(now_ms - MIN(now_ms, self->counted_ms));
    self->counted_ms = now_ms;
    pt_link figures = link_stats_advance(&self->meters[false]->stats, silent);
    if (self->meters[true]) {
        /* The end that the capture was made at answers at once, which measures nothing. */
        pt_link other = link_stats_advance(&self->meters[true]->stats, silent);
        other.in_bytes_per_s = figures.in_bytes_per_s;
        other.out_bytes_per_s = figures.out_bytes_per_s;
        figures = other.rtt_ms > figures.rtt_ms ? other : figures;
    }
    if (self->unreadable_ms && now_ms < self->unreadable_ms + LINK_STATS_SECONDS * 1000)
        figures.loss_pct = PT_UNKNOWN; /* acknowledgements may be in what was not read */
    return figures;
}

void connection_restart(connection *self, uint64_t now_ms, size_t *held_by_all)
{
    for (size_t i = 0; i < COUNT(self->streams); i++) {
        stream_restart(&self->streams[i], held_by_all);
        if (self->meters[i])
            *self->meters[i] = (ack_meter){0};
    }
    departure_note_gap(&self->departure, now_ms);
    self->counted_ms = now_ms;
}

void connection_await_delivery(connection *self, uint8_t channel, size_t size)
{
    self->delivery.stage = DELIVERY_UNSENT;
    self->delivery.channel = channel;
    self->delivery.size = size;
}

bool connection_can_forge(const connection_id *id)
{
    return id->checksum == CHECKSUM_NONE || id->checksum == CHECKSUM_CRC32;
}

size_t connection_forge_disconnect(const connection_id *id, bool to_player, uint32_t code,
                                   uint8_t out[FORMAT_DISCONNECT_SIZE])
{
    const disconnect_datagram wanted = {.slot = to_player ? id->player_slot : id->server_slot,
                                        .session =
                                            to_player ? id->player_session : id->server_session,
                                        .wants_ack = to_player,
                                        .crc32 = id->checksum == CHECKSUM_CRC32,
                                        .connect_id = id->connect_id,
                                        .code = code};
    return format_write_disconnect(&wanted, out);
}
