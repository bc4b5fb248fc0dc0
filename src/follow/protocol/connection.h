/* One connection to a followed server: its packets, its link figures and its checksum. */
#ifndef FOLLOW_PROTOCOL_CONNECTION_H
#define FOLLOW_PROTOCOL_CONNECTION_H

#include "base/hash.h"
#include "follow/protocol/ack_meter.h"
#include "follow/protocol/departure.h"
#include "follow/protocol/format.h"
#include "follow/protocol/stream.h"

typedef enum checksum_kind {
    CHECKSUM_NONE,
    CHECKSUM_UNKNOWN, /* it has one, and too few datagrams have been seen to tell which */
    CHECKSUM_CRC32,
    CHECKSUM_OTHER
} checksum_kind;

/* All that identifies a connection to either end. */
typedef struct connection_id {
    socket_address address; /* the player's */
    uint16_t server_slot, player_slot;
    uint8_t server_session, player_session; /* what each expects in a datagram's header */
    checksum_kind checksum;
    uint32_t connect_id; /* as ENet stores it; 0 or wrong unless `saw_connect` or CHECKSUM_CRC32 */
    uint32_t connect_data;
    bool saw_connect; /* if not, `connect_data` is unknown */
} connection_id;

typedef enum connection_state {
    CONNECTION_ACCEPTED,  /* the server has answered its connect */
    CONNECTION_OVERHEARD, /* it was made before we began, and the player has not been seen yet */
    CONNECTION_OPEN,
    CONNECTION_ENDED /* kept for a while, so that its last datagrams do not start a new one */
} connection_state;

typedef struct connection_key {
    uint8_t ip[16];
    uint16_t port, player_slot;
} connection_key;

typedef struct connection {
    connection_id id;
    connection_state state;
    struct follower *follower;
    void *user;

    /* Indexed by `from_player`. There is a meter for the player's datagrams only if the capture may
     * have been made at its end. */
    packet_stream streams[2];
    ack_meter *meters[2];
    uint64_t counted_ms;    /* since when the current second's traffic has been counted */
    uint64_t unreadable_ms; /* the last datagram that could not be read, or 0 */
    uint64_t ended_ms;
    uint64_t holes;        /* for the caller to count the packets that come with no data */
    size_t solved_size;    /* of the commands that an unconfirmed `connect_id` came from */
    bool replaced_another; /* so the server may still send that one's datagrams, with our header */
    bool player_was_told;  /* that it has ended: it has acknowledged that, or connected again */

    /* See connection_await_delivery(). */
    struct {
        enum { DELIVERY_DONE, DELIVERY_UNSENT, DELIVERY_SENT } stage;
        uint8_t channel;
        uint16_t sequence;
        size_t size;
    } delivery;

    connection_key key;
    UT_hash_handle hh;
    struct connection *prev, *next; /* among the overheard */

    departure_watch departure;
} connection;

bool connection_id_is_valid(const connection_id *id);
/* Learns the checksum from the server's datagrams. False for one that its receiver would drop. */
bool connection_check_sum(connection *self, bool from_player, const parsed_datagram *datagram);
void connection_note_datagram(connection *self, bool from_player, size_t size, uint64_t now_ms);
/* The same, for one whose compression we do not know. */
void connection_note_unreadable(connection *self, bool from_player, size_t size, uint64_t now_ms);
/* Ends the current second, and returns the figures. */
pt_link connection_figures(connection *self, uint64_t now_ms);
uint32_t connection_silence_ms(const connection *self, uint64_t now_ms);
/* Forgets all that missed datagrams would make wrong. */
void connection_restart(connection *self, uint64_t now_ms, size_t *held_by_all);

/* Sets `delivery.stage`, which becomes DELIVERY_DONE once the server has sent a reliable packet
 * like this and the player has acknowledged it. */
void connection_await_delivery(connection *self, uint8_t channel, size_t size);
/* Whether a datagram can be written that the two ends will accept. */
bool connection_can_forge(const connection_id *id);
/* Writes a disconnect as the other end would. The player acknowledges it, and the server does not.
 */
size_t connection_forge_disconnect(const connection_id *id, bool to_player, uint32_t code,
                                   uint8_t out[FORMAT_DISCONNECT_SIZE]);

#endif
