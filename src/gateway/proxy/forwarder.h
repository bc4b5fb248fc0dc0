/* Carries ENet connections from players to a server, knowing nothing of the game. Each player gets
 * a tunnel with its own upstream socket, so the server can tell them apart by port. */
#ifndef GATEWAY_PROXY_FORWARDER_H
#define GATEWAY_PROXY_FORWARDER_H

#include "gateway/proxy/tunnel_side.h"

enum { UPSTREAM_CONNECT_MS = 4000, MAX_EARLY_BYTES = 1 << 20 };

typedef struct forwarder forwarder;
typedef struct tunnel tunnel;

typedef enum tunnel_end {
    END_PLAYER, /* the player disconnected */
    END_SERVER, /* the server disconnected it */

    /* The server did not answer the connect, */
    END_UNREACHABLE,
    END_FULL,        /* though it answers other connections */
    END_NO_CHECKSUM, /* and answers only connects with a CRC-32 */
    END_HAS_CHECKSUM,
    END_NO_ADDRESS,

    END_PLAYER_SILENT,
    END_SERVER_SILENT,
    END_SERVER_FORGOT, /* silent on this connection, but not on others */
    END_NO_SOCKET,
    END_EARLY_FLOOD, /* too much was sent before the server answered */
    END_PLAYER_SLOW, /* the buffer towards it is full */
    END_SERVER_SLOW,
    END_PLAYER_OVERSIZE, /* it sent a packet larger than the buffer */
    END_SERVER_OVERSIZE,
    END_PLAYER_COMPRESSOR, /* it uses another than the range coder */
    END_SERVER_COMPRESSOR,

    /* These refuse a player before it has a tunnel. */
    END_OTHER_CHECKSUM,
    END_DTLS
} tunnel_end;

typedef struct tunnel_ending {
    tunnel_end why;
    uint32_t code;
    uint64_t silence_ms;
    uint64_t stall_ms; /* how long the gateway stalled, if the silence began then */
    size_t packet_size, buffer_size;
} tunnel_ending;

/* They may send and close. After `ended` or tunnel_close(), a tunnel must not be used. */
typedef struct tunnel_handlers {
    /* Returns the tunnel's user data, or NULL to refuse the player. */
    void *(*arrived)(void *user, tunnel *opened, ENetPeer *player, uint32_t connect_data);
    void (*established)(void *user, void *data);
    /* False drops the packet. That works only for a player's, and with `screens_players`: any
     * other may have been sent already. */
    bool (*inspect)(void *user, void *data, bool from_player, uint8_t channel,
                    const ENetPacket *packet);
    /* A packet on a channel that the server did not grant. */
    void (*undeliverable)(void *user, void *data, uint8_t channel, size_t granted);
    /* An unreliable packet that is larger than the buffer. */
    void (*oversize)(void *user, void *data, bool from_player, size_t size);
    void (*ended)(void *user, void *data, const tunnel_ending *ending);

    /* The rest must not send or close. A request to connect cannot be served; it will be repeated.
     */
    void (*refused)(void *user, const ENetAddress *from, tunnel_end why);
    void (*server_down)(void *user, bool down);
    /* The forwarder itself did not run for this long. */
    void (*stalled)(void *user, uint64_t stall_ms);
    /* Half-open connections were given up; `address` is the last one's. */
    void (*abandoned)(void *user, const char *text, const char *address);
    /* Players connect to this host from now on, and it lasts as long as the forwarder. The first is
     * made in forwarder_create(). False refuses it. */
    bool (*listening)(void *user, ENetHost *host);
} tunnel_handlers;

typedef struct forwarder_config {
    ENetAddress listen;
    size_t players, channels;
    size_t buffer_bytes; /* for one player, each way; also the largest packet */
    uint64_t timeout_ms; /* of silence, on either side */
    bool crc32;          /* for the gateway's own link, until the server has answered someone */
    bool screens_players;
    uint32_t unreachable_code;
    const tunnel_handlers *handlers;
    void *user;
} forwarder_config;

forwarder *forwarder_create(const forwarder_config *config, pt_error *error);
void forwarder_destroy(forwarder *self);
/* Where players connect. */
ENetAddress forwarder_address(const forwarder *self);
/* Where connections go from now on, those that are still unanswered too. Until the first call,
 * players wait as they would for the server. Do not call it from a handler. */
void forwarder_set_upstream(forwarder *self, const ENetAddress *address);
/* How many players the limit on open files allows, up to config.players; and the limit that all of
 * those would need. */
size_t forwarder_capacity(const forwarder *self, size_t *limit_needed);
/* Makes forwarder_wait() wake for someone else's socket too. */
bool forwarder_also_wait_for(forwarder *self, pt_socket socket);
/* Sleeps on every socket at once, until one is readable or the next tick. Under the load of
 * many players it first lets packets gather, for a millisecond at most. */
void forwarder_wait(forwarder *self);
/* Forwards what woke it. True on a tick, or when one of the other sockets is readable. */
bool forwarder_work(forwarder *self, uint64_t now_ms);
void forwarder_flush(forwarder *self);
/* No tunnel is open or closing. */
bool forwarder_idle(const forwarder *self);

/* A tunnel with no player: the gateway's own link. NULL if there is no socket for it. */
tunnel *tunnel_open_own(forwarder *self, uint32_t connect_data, void *data);
/* Whether a packet could be sent on that channel now. */
bool tunnel_reaches(const tunnel *self, bool to_player, uint8_t channel);
/* Takes the packet. */
void tunnel_send(tunnel *self, bool to_player, uint8_t channel, ENetPacket *packet);
/* The player gets what was sent, then the code; the server sees the player leave with 0. */
void tunnel_close(tunnel *self, uint32_t code);

#endif
