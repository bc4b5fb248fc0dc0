#include "session/server/join/handshake.h"

#include <inttypes.h>
#include <stdlib.h>

#include "session/common/join_crypto.h"
#include "session/server/core/server_peer.h"
#include "storage/keys.h"
#include "storage/local_sessions.h"

/* Exists from a player's first message until its welcome. */
typedef struct handshake {
    noise state;
    buffer answer; /* the second handshake message */
} handshake;

bool handshake_load_key(pt_session *session, const char *state_dir, pt_error *error)
{
    if (!state_dir || !*state_dir)
        key_pair_generate(&session->key);
    else if (!local_prepare(state_dir, error) ||
             !key_file_open(state_dir, "players.key", &session->key, error))
        return false;
    key_format(session->key.public_key, session->key_text);
    return true;
}

const char *pt_session_key(const pt_session *session)
{
    return session ? session->key_text : "";
}

void handshake_release(server_peer *peer)
{
    if (!peer->handshake)
        return;
    noise_wipe(&peer->handshake->state);
    buffer_free(&peer->handshake->answer);
    free(peer->handshake);
    peer->handshake = NULL;
}

static void send_packet(pt_session *session, server_peer *peer, const buffer *packet)
{
    if (!link_send(peer->conn, DELIVER_RELIABLE, packet->data, packet->size))
        server_peer_drop(session, peer, PT_REASON_TRANSPORT_ERROR, OUTBOX_SEND_FAILED);
}

static void fail_handshake(pt_session *session, server_peer *peer)
{
    server_peer_drop(session, peer, PT_REASON_TRANSPORT_ERROR, "the handshake failed");
}

bool handshake_check_version(pt_session *session, server_peer *peer, message *hello)
{
    uint64_t version = get_uint(hello, JOIN_VERSION);
    if (version == PLAY_VERSION)
        return true;
    return server_peer_reject(session, peer, PT_REASON_VERSION_MISMATCH, NULL,
                              "protocol %" PRIu64 ", this session runs %d", version, PLAY_VERSION);
}

static void begin(pt_session *session, server_peer *peer, message *in)
{
    uint8_t nothing[1];
    pt_writer empty = pt_writer_over(nothing, 0);
    buffer payload = {0};
    if (!handshake_check_version(session, peer, in))
        return;
    handshake *self = peer->handshake = calloc(1, sizeof *self);
    if (self)
        noise_start(&self->state, false, &session->key, PLAY_PROLOGUE);
    if (self && join_crypto_unwrap(&self->state, in, &payload) &&
        join_crypto_wrap(&self->state, PLAY_KEY, &empty, &self->answer))
        send_packet(session, peer, &self->answer);
    else
        fail_handshake(session, peer);
    join_crypto_wipe(&payload);
}

bool handshake_receive(pt_session *session, server_peer *peer, message *in, buffer *payload,
                       message *hello)
{
    handshake *self = peer->handshake;
    if (in->type == PLAY_HELLO && peer->local) {
        *hello = *in;
        return true;
    }
    if (in->type == PLAY_HELLO && !self) {
        begin(session, peer, in);
    } else if (in->type == PLAY_HELLO) { /* a repeat, so the answer may have been lost */
        link_send(peer->conn, DELIVER_LATEST, self->answer.data, self->answer.size);
    } else if (in->type == PLAY_JOIN && self) {
        if (join_crypto_open(&self->state, in, PLAY_HELLO, payload, hello))
            return true;
        fail_handshake(session, peer);
    }
    return false;
}

void handshake_send_welcome(pt_session *session, server_peer *peer, const pt_writer *welcome)
{
    buffer packet = {0};
    if (peer->local)
        buffer_append(&packet, welcome->data, welcome->size);
    if (peer->local ? !packet.failed
                    : join_crypto_wrap(&peer->handshake->state, PLAY_SEALED, welcome, &packet))
        send_packet(session, peer, &packet);
    else
        fail_handshake(session, peer);
    join_crypto_wipe(&packet);
    handshake_release(peer);
}
