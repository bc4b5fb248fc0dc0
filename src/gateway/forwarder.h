/* Carries ENet connections from players to a server, knowing nothing of the game. Each player gets
 * a tunnel with its own upstream socket, so the server can tell them apart by port. */
#ifndef GATEWAY_FORWARDER_H
#define GATEWAY_FORWARDER_H

#include "gateway/leg.h"

enum { UPSTREAM_CONNECT_MS = 4000, MAX_EARLY_BYTES = 1 << 20 };

typedef struct forwarder forwarder;
typedef struct tunnel tunnel;

typedef enum tunnel_end {
    END_PLAYER,      /* the player disconnected or timed out */
    END_SERVER,      /* the server disconnected it */
    END_UNREACHABLE, /* the server did not answer the connect */
    END_SILENT,      /* the server stopped answering */
    END_NO_SOCKET,
    END_EARLY_FLOOD,    /* too much was sent before the server answered */
    END_PLAYER_STALLED, /* the buffer towards it is full */
    END_SERVER_STALLED
} tunnel_end;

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
    void (*ended)(void *user, void *data, tunnel_end why, uint32_t code);
} tunnel_handlers;

typedef struct forwarder_config {
    ENetAddress listen, upstream;
    size_t players, channels;
    size_t buffer_bytes; /* for one player, each way; also the largest packet */
    bool range_coder, crc32;
    bool screens_players;
    uint32_t unreachable_code;
    const tunnel_handlers *handlers;
    void *user;
} forwarder_config;

forwarder *forwarder_create(const forwarder_config *config, pt_error *error);
void forwarder_destroy(forwarder *self);
ENetHost *forwarder_front(const forwarder *self);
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
