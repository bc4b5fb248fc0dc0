/* Follows the ENet protocol of one server socket from outside. Timestamped datagrams go in, and
 * connections, whole packets, link figures and departures come out. It has no socket or clock. */
#ifndef FOLLOW_PROTOCOL_FOLLOWER_H
#define FOLLOW_PROTOCOL_FOLLOWER_H

#include "follow/protocol/connection.h"

typedef struct follower follower;

typedef struct follow_datagram {
    uint64_t time_us;
    bool from_player;
    socket_address player;
    const uint8_t *data;
    size_t size;
} follow_datagram;

typedef enum follow_end {
    FOLLOW_PLAYER_LEFT, /* these two have a code */
    FOLLOW_SERVER_CLOSED,
    FOLLOW_TIMED_OUT,
    FOLLOW_FORGOTTEN,
    FOLLOW_UNSEEN,
    FOLLOW_RECONNECTED, /* from the same port, without disconnecting */
    FOLLOW_SOCKET_CLOSED
} follow_end;

typedef enum follow_problem {
    FOLLOW_UNANSWERED, /* a connect that the server keeps ignoring */
    FOLLOW_DTLS,
    FOLLOW_OTHER_COMPRESSOR
} follow_problem;

/* They must not call the follower's functions. `ended` follows each `opened`, and the connection
 * must not be used after it. */
typedef struct follow_handlers {
    void (*opened)(void *user, connection *opened, bool is_new);
    void (*packet)(void *user, connection *source, bool from_player, const stream_packet *packet);
    /* Once a second. */
    void (*figures)(void *user, connection *of, const pt_link *link, uint32_t silence_ms);
    void (*ended)(void *user, connection *ended, follow_end why, uint32_t code);
    /* The last two problems are reported once. */
    void (*problem)(void *user, follow_problem which, const socket_address *player);
} follow_handlers;

typedef struct follow_config {
    const follow_handlers *handlers;
    void *user;
    /* A capture can miss datagrams without knowing, and sees a player's even while the server does
     * not read them. */
    bool is_capture;
    bool may_be_player; /* the datagrams may have been captured at the player's end */
} follow_config;

follower *follower_create(const follow_config *config);
/* Calls no handler. */
void follower_destroy(follower *self);
void *follower_user(const follower *self);
format_detector *follower_format(const follower *self);
/* Whether any connection has been seen. */
bool follower_has_seen_enet(const follower *self);

/* Times must not decrease by more than a few milliseconds. */
void follower_read(follower *self, const follow_datagram *datagram);
/* Call it often, after reading every datagram before `now_ms`. `served_ms` is the last time that
 * the server is known to have been serving this socket; its own datagrams count too. */
void follower_advance(follower *self, uint64_t now_ms, uint64_t served_ms);
/* Datagrams were missed before `now_ms`. */
void follower_note_gap(follower *self, uint64_t now_ms);
/* Ends every connection, with FOLLOW_SOCKET_CLOSED. */
void follower_end_all(follower *self);

/* Adds a connection that an earlier follower knew, and calls `opened`. NULL if it is not valid. */
connection *follower_restore(follower *self, const connection_id *id, uint64_t now_ms);
/* Whether the player of an ended connection knows that it has ended. */
bool follower_player_was_told(const follower *self, const connection_id *id);
/* Reads a connect that the server will not get, to give an id for the answer. */
bool follower_read_connect(follower *self, const follow_datagram *datagram, connection_id *out);

#endif
