#include "session/server/join/handshake.h"

#include <inttypes.h>
#include <stdlib.h>

#include "session/common/join_crypto.h"
#include "session/server/core/server_peer.h"

#define HANDSHAKE_FAILED "the handshake failed"

/* Exists from a player's first message until its welcome. */
typedef struct handshake {
    noise state;
    buffer sent; /* the last packet, for repeating the second handshake message */
} handshake;

void handshake_release(server_peer *peer)
{
    if (!peer->handshake)
        return;
    noise_wipe(&peer->handshake->state);
    buffer_free(&peer->handshake->sent);
    free(peer->handshake);
    peer->handshake = NULL;
}

static void send_packet(server_peer *peer, const void *data, size_t size)
{
    message_count(&peer->counter, PLAY_JOIN, PT_OUTGOING, size, 1);
    if (!link_send(peer->conn, DELIVER_RELIABLE, data, size))
        server_peer_drop(peer, PT_REASON_TRANSPORT_ERROR, OUTBOX_SEND_FAILED);
}

static void send_step(server_peer *peer, play_message type, const pt_writer *payload)
{
    handshake *self = peer->handshake;
    if (join_crypto_wrap(&self->state, type, payload, &self->sent))
        send_packet(peer, self->sent.data, self->sent.size);
    else
        server_peer_drop(peer, PT_REASON_TRANSPORT_ERROR, HANDSHAKE_FAILED);
}

bool handshake_check_version(server_peer *peer, message *hello)
{
    uint64_t version = get_uint(hello, JOIN_VERSION);
    if (version == PLAY_VERSION)
        return true;
    return server_peer_reject(peer, PT_REASON_VERSION_MISMATCH, NULL,
                              "protocol %" PRIu64 ", this session runs %d", version, PLAY_VERSION);
}

static void begin(server_peer *peer, message *in, buffer *payload)
{
    if (!handshake_check_version(peer, in))
        return;
    handshake *self = peer->handshake = calloc(1, sizeof *self);
    if (self)
        noise_start(&self->state, false, &peer->session->key, PLAY_PROLOGUE);
    if (self && join_crypto_unwrap(&self->state, in, payload))
        send_step(peer, PLAY_KEY, NULL);
    else
        server_peer_drop(peer, PT_REASON_TRANSPORT_ERROR, HANDSHAKE_FAILED);
}

bool handshake_receive(server_peer *peer, message *in, buffer *payload, message *hello)
{
    handshake *self = peer->handshake;
    if (in->type == PLAY_HELLO && peer->local) {
        *hello = *in;
        return true;
    }
    if (in->type == PLAY_HELLO && !self) {
        begin(peer, in, payload);
    } else if (in->type == PLAY_HELLO) { /* a repeat, so the answer may have been lost */
        message_count(&peer->counter, PLAY_JOIN, PT_OUTGOING, self->sent.size, 1);
        link_send(peer->conn, DELIVER_LATEST, self->sent.data, self->sent.size);
    } else if (in->type == PLAY_JOIN && self) {
        if (join_crypto_open(&self->state, in, PLAY_HELLO, payload, hello))
            return true;
        server_peer_drop(peer, PT_REASON_TRANSPORT_ERROR, HANDSHAKE_FAILED);
    }
    return false;
}

void handshake_send_welcome(server_peer *peer, const pt_writer *welcome)
{
    if (peer->local)
        send_packet(peer, welcome->data, welcome->size);
    else
        send_step(peer, PLAY_SEALED, welcome);
    handshake_release(peer);
}
