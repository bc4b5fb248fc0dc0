#include "session/server/join/admission.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "session/schema/schema.h"
#include "session/server/accounts/accounts.h"
#include "session/server/core/agent_bridge.h"
#include "session/server/core/server_peer.h"
#include "session/server/join/slots.h"

/* Digests have one length, so comparing them tells nothing of a token's. */
static void digest(const char *token, uint8_t out[TOKEN_DIGEST_SIZE])
{
    crypto_generichash(out, TOKEN_DIGEST_SIZE, (const uint8_t *)token, strlen(token), NULL, 0);
}

void admission_set_host_token(pt_session *session, const char *token)
{
    char sent[PT_MAX_TEXT + 1];
    session->has_host_token = text_copy(sent, sizeof sent, token) > 0;
    digest(sent, session->host_token);
    sodium_memzero(sent, sizeof sent);
}

static bool may_host(const pt_session *session, const server_peer *peer, message *hello)
{
    char token[PT_MAX_TEXT + 8]; /* longer than ours, so that cutting cannot make a match */
    uint8_t offered[TOKEN_DIGEST_SIZE];
    if (session->local)
        return peer->local;
    digest(get_text(hello, JOIN_HOST_TOKEN, token, sizeof token), offered);
    return peer->conn->loopback ||
           (session->has_host_token &&
            sodium_memcmp(offered, session->host_token, sizeof offered) == 0);
}

static pt_id find_earlier_self(const pt_session *session, message *hello)
{
    char token[PT_TOKEN_SIZE + 8] = "";
    if (!*get_text(hello, JOIN_RESUME_TOKEN, token, sizeof token))
        return 0;
    const server_peer *old = slots_find_by_token(session, token);
    return old && old->conn && !old->local ? old->entry.id : 0;
}

void admission_set_name(pt_session *session, server_peer *peer, const char *name)
{
    buffer shown = {0};
    text_append_name(&shown, name);
    char *kept = buffer_take(&shown);
    if (kept) {
        free(peer->name);
        peer->name = kept;
    }
    free(peer->given_name);
    peer->given_name = text_duplicate(name, PT_MAX_TEXT);
    agent_bridge_peer_named(session, peer);
}

static bool check_versions(const pt_session *session, message *hello, pt_error *why)
{
    uint64_t version = get_uint(hello, JOIN_VERSION);
    if (version != PLAY_VERSION)
        return fail(why, "protocol %" PRIu64 ", this session runs %d", version, PLAY_VERSION);
    for (unsigned i = 0; i < LABEL_COUNT; i++) {
        char label[PLAY_MAX_LABEL + 8]; /* longer than ours, so that cutting cannot make a match */
        const char *own = session->labels.text[i];
        if (strcmp(get_text(hello, JOIN_BUILD + i, label, sizeof label), own) != 0)
            return fail(why, "%s \"%s\", this session runs \"%s\"", label_names[i], label, own);
    }
    return true;
}

static bool check_bans(pt_session *session, server_peer *peer)
{
    pt_error why;
    return !session->agent || !pt_agent_is_banned(session->agent, peer->entry.id, &why) ||
           server_peer_reject(session, peer, PT_REASON_ADMISSION_REJECTED,
                              "\"peertop bans\" lists the ban, and \"peertop unban\" lifts it.",
                              why.text);
}

static bool check_mods(const pt_session *session, message *hello, pt_error *why)
{
    buffer ids = {0};
    size_t missing = mods_missing(&session->mods, get_key(hello, JOIN_MODS), &ids);
    if (missing)
        error_set(why, "missing the mod%s %s", missing == 1 ? "" : "s", buffer_text(&ids));
    buffer_free(&ids);
    return !missing;
}

/* This and the functions that call it drop the peer when they return false. */
static bool check_game(pt_session *session, server_peer *peer, message *hello)
{
    pt_error why;
    if (!check_versions(session, hello, &why))
        return server_peer_reject(session, peer, PT_REASON_VERSION_MISMATCH, NULL, why.text);
    if (get_uint(hello, JOIN_SCHEMA) != session->schema->hash) {
        error_set(&why, "%s (its schema's hash is %" PRIu64 ")",
                  reason_meaning(PT_REASON_DEFINITIONS_MISMATCH), (uint64_t)session->schema->hash);
        return server_peer_reject(session, peer, PT_REASON_DEFINITIONS_MISMATCH, NULL, why.text);
    }
    return check_mods(session, hello, &why) ||
           server_peer_reject(
               session, peer, PT_REASON_ADMISSION_REJECTED,
               "Have the player install those mods, or take them off the session's list.",
               why.text);
}

static const char host_only[] = "slot 0 is the host's, and needs loopback or the right host token";

static const char *host_advice(const pt_session *session)
{
    if (session->local)
        return "Slot 0 is this game's own player. Join in another slot, or raise max_peers.";
    return session->has_host_token
               ? "To host from another machine, give the player the session's host token."
               : "Host from the session's own machine, or start the session with a host token and "
                 "give it to the host.";
}

static bool check_wanted_slot(pt_session *session, server_peer *peer)
{
    static const char advice[] = "Ask for another slot, or for none.";
    uint64_t slot = peer->join.slot;
    pt_error why;
    if (slot >= session->max_peers) {
        error_set(&why, "there is no slot %" PRIu64 "; the slots are 0 to %u", slot,
                  session->max_peers - 1);
        return server_peer_reject(session, peer, PT_REASON_ADMISSION_REJECTED, advice, why.text);
    }
    if (slot == PT_HOST_SLOT && !peer->join.may_host)
        return server_peer_reject(session, peer, PT_REASON_ADMISSION_REJECTED, host_advice(session),
                                  session->local ? "slot 0 is the host's" : host_only);
    error_set(&why, "slot %" PRIu64 " is taken", slot);
    return !session->slots[slot] ||
           server_peer_reject(session, peer, PT_REASON_ADMISSION_REJECTED, advice, why.text);
}

static pt_id last_peer_of_account(const pt_session *session, const char *name)
{
    const account_book *book = session->accounts;
    char key[ACCOUNT_KEY_SIZE];
    const account *known =
        name && accounts_key(book, name, key, NULL) ? accounts_find(book, key) : NULL;
    return known ? known->peer : 0;
}

/* Leaves the slot in the application, unless the peer has an earlier one to go back to. */
static bool find_place(pt_session *session, server_peer *peer)
{
    if (session->logins) /* the account decides whom it replaces, whatever token it sent */
        peer->join.resumes = last_peer_of_account(session, peer->given_name);
    const server_peer *earlier = server_peer_find_player(session, peer->join.resumes);
    if (earlier)
        return earlier->slot != PT_HOST_SLOT || peer->join.may_host ||
               server_peer_reject(session, peer, PT_REASON_ADMISSION_REJECTED, host_advice(session),
                                  host_only);
    if (session->players == session->max_peers) {
        server_peer_drop(session, peer, PT_REASON_FULL,
                         "the session is full, with %zu of %u players", session->players,
                         session->max_peers);
        return false;
    }
    if (peer->join.wants_slot)
        return check_wanted_slot(session, peer);
    uint32_t slot =
        slots_lowest_free(session, peer->join.may_host ? PT_HOST_SLOT : PT_HOST_SLOT + 1);
    peer->join.slot = slot;
    return slot < session->max_peers ||
           server_peer_reject(session, peer, PT_REASON_FULL, host_advice(session),
                              "the session is full, but for the slot that is kept for the host");
}

static void seat(pt_session *session, server_peer *peer)
{
    server_peer *old = server_peer_find_player(session, peer->join.resumes);
    if (peer->account)
        peer->account->peer = peer->entry.id;
    if (old)
        slots_resume(session, peer, old);
    else
        slots_admit(session, peer, (int32_t)peer->join.slot);
}

static void ask_game(pt_session *session, server_peer *peer)
{
    pt_applicant applicant = {
        .peer = peer->entry.id,
        .name = peer->given_name ? peer->given_name : "",
        .address = peer->address,
        .ticket = peer->join.ticket ? peer->join.ticket : "",
        .resumes = server_peer_find_player(session, peer->join.resumes) ? peer->join.resumes : 0};
    peer->reached = REACHED_GAME_CHECK;
    peer->join.deadline_ms = session->now_ms + session->admission_timeout_ms;
    session->handlers.applied(session->user, &applicant);
}

void admission_wipe_ticket(server_peer *peer)
{
    char *ticket = peer->join.ticket;
    if (ticket)
        sodium_memzero(ticket, strlen(ticket));
    free(ticket);
    peer->join.ticket = NULL;
}

void admission_proceed(pt_session *session, server_peer *peer)
{
    if (peer->account && (!check_bans(session, peer) || !find_place(session, peer)))
        return;
    if (session->handlers.applied)
        ask_game(session, peer);
    else
        seat(session, peer);
    admission_wipe_ticket(peer);
}

bool admission_check_hello(pt_session *session, server_peer *peer, message *hello)
{
    char text[PT_MAX_TEXT + 1];
    peer->reached = REACHED_HELLO;
    admission_set_name(session, peer, get_text(hello, JOIN_NAME, text, sizeof text));
    if (!check_bans(session, peer) || !check_game(session, peer, hello))
        return false;
    peer->join.wants_slot = message_has(hello, JOIN_SLOT);
    peer->join.slot = get_uint(hello, JOIN_SLOT);
    peer->join.may_host = may_host(session, peer, hello);
    peer->join.resumes = find_earlier_self(session, hello);
    peer->join.ticket = strdup(get_text(hello, JOIN_TICKET, text, sizeof text));
    sodium_memzero(text, sizeof text);
    return message_ok(hello) && find_place(session, peer);
}

void admission_accept(pt_session *session, server_peer *peer)
{
    if (check_bans(session, peer) && find_place(session, peer)) /* it may have an account now */
        seat(session, peer);
}
