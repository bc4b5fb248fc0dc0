/* The forwarder's settings, and the handlers through which it reports to its user. */
#ifndef GATEWAY_PROXY_CONFIG_H
#define GATEWAY_PROXY_CONFIG_H

#include "net/address.h"

enum { UPSTREAM_CONNECT_MS = 4000, MAX_EARLY_BYTES = 1 << 20, FORWARDER_MAX_OTHERS = 256 };

typedef struct forwarder forwarder;
typedef struct tunnel tunnel;

typedef enum tunnel_end {
    END_PLAYER, /* the player disconnected */
    END_SERVER, /* the server disconnected it */

    /* The server did not answer the connect: */
    END_UNREACHABLE,  /* nor anything else */
    END_FULL,         /* but it answers other connections */
    END_NO_CHECKSUM,  /* it answers only connects with a CRC-32 */
    END_HAS_CHECKSUM, /* it answers only connects without one */
    END_NO_ADDRESS,   /* its name has not been resolved */

    END_PLAYER_SILENT,
    END_SERVER_SILENT,
    END_SERVER_FORGOT, /* silent on this connection, but not on others */
    END_NO_SOCKET,
    END_EARLY_FLOOD, /* too much was sent before the server answered */
    END_PLAYER_SLOW, /* the send buffer for it is full */
    END_SERVER_SLOW,
    END_PLAYER_OVERSIZE, /* it sent a packet larger than the buffer */
    END_SERVER_OVERSIZE,
    END_PLAYER_COMPRESSOR, /* it uses a compressor other than the range coder */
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
    /* Returning false drops the packet, but only one from a player and with `screens_players` set.
     * Any other may have been sent already. */
    bool (*inspect)(void *user, void *data, bool from_player, uint8_t channel,
                    const ENetPacket *packet);
    /* A packet on a channel that the server did not grant. */
    void (*undeliverable)(void *user, void *data, uint8_t channel, size_t granted);
    /* An unreliable packet that is larger than the buffer. */
    void (*oversize)(void *user, void *data, bool from_player, size_t size);
    void (*ended)(void *user, void *data, const tunnel_ending *ending);

    /* The rest must not send or close. */

    /* A connect was ignored. The client will resend it, so this repeats. */
    void (*refused)(void *user, const ENetAddress *from, tunnel_end why);
    void (*server_down)(void *user, bool down);
    /* The forwarder itself did not run for this long. */
    void (*stalled)(void *user, uint64_t stall_ms);
    /* Half-open connections were dropped; `address` is that of the last. */
    void (*abandoned)(void *user, const char *text, const char *address);
    /* Announces an ENet host that players connect to, which lasts as long as the forwarder. The
     * first call comes from forwarder_create(). Returning false rejects the host. */
    bool (*listening)(void *user, ENetHost *host);
} tunnel_handlers;

typedef struct forwarder_config {
    ENetAddress listen;
    size_t players, channels;
    size_t buffer_bytes; /* for one player, each way; also the largest packet */
    uint64_t timeout_ms; /* of silence, on either side */
    bool crc32; /* for the gateway's own tunnel, until the server has accepted a connection */
    bool screens_players;
    uint32_t unreachable_code;
    const tunnel_handlers *handlers;
    void *user;
} forwarder_config;

#endif
