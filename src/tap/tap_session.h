/* A watch-only session that follows the captured datagrams of one UDP port, live or from a file. */
#ifndef TAP_TAP_SESSION_H
#define TAP_TAP_SESSION_H

#include "follow/follow_session.h"
#include "tap/packet/flows.h"

enum { TAP_MAX_SERVERS = 64 };

/* Each of the server's addresses has its own follower, because two containers can use one port. */
typedef struct tapped_server {
    uint8_t ip[16];
    uint64_t used_us;
    followed_socket socket;
} tapped_server;

typedef struct tap_session {
    follow_session follow;
    frame_parser parser;
    flows *flows;
    tapped_server servers[TAP_MAX_SERVERS];
    size_t server_count;
    bool has_enet;    /* a connection has been seen, or an attempt at one */
    bool is_crowded;  /* there have been more than TAP_MAX_SERVERS */
    uint64_t answers; /* datagrams from the port, to an address that had sent to it */
} tap_session;

/* `game` needs its profile, its admin settings and, for a file, `offline`. NULL on failure. */
tap_session *tap_session_open(const game_session_config *game, uint16_t port, pt_error *error);
/* Does nothing if `self` is NULL. */
void tap_session_close(tap_session *self);

/* Set `follow.game.tracker.now_ms` before these. */
void tap_session_read(tap_session *self, const udp_datagram *datagram);
/* Call it often, after reading every datagram before `now_ms`. */
void tap_session_advance(tap_session *self, uint64_t now_ms);
/* Tells the followers that datagrams were missed. Report it with follow_session_gap(). */
void tap_session_note_gap(tap_session *self, uint64_t now_ms);

#endif
