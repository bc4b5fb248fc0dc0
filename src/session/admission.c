/* Decides whether a connection becomes a player, and in which slot. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "session/bridge.h"

static void take_name(pt_session *session, member *peer, message *hello)
{
    char name[PT_MAX_TEXT + 1];
    buffer shown = {0};
    text_append_name(&shown, get_text(hello, JOIN_NAME, name, sizeof name));
    char *kept = buffer_take(&shown);
    if (kept) {
        free(peer->name);
        peer->name = kept;
    }
    bridge_peer_named(session, peer, name);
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

/* The session must not be full. */
static bool choose_slot(const pt_session *session, message *hello, int32_t *slot, pt_error *why)
{
    uint64_t wanted = get_uint(hello, JOIN_SLOT);
    if (!message_has(hello, JOIN_SLOT))
        while (session->slots[wanted])
            wanted++;
    if (wanted >= session->max_peers)
        return fail(why, "there is no slot %" PRIu64 "; the slots are 0 to %u", wanted,
                    session->max_peers - 1);
    *slot = (int32_t)wanted;
    return !session->slots[wanted] || fail(why, "slot %" PRIu64 " is taken", wanted);
}

static void welcome(pt_session *session, member *peer)
{
    outbox box;
    outbox_open(&box, peer->conn, DELIVER_RELIABLE);
    draft out = outbox_add(&box, PLAY_WELCOME);
    put_uint(out, ADMIT_PEER, peer->entry.id);
    put_int(out, ADMIT_SLOT, peer->slot);
    put_uint(out, ADMIT_TIMEOUT, session->heartbeat_timeout_ms);
    member_send(session, peer, &box);
}

static void admit(pt_session *session, member *peer, int32_t slot)
{
    peer->slot = slot;
    session->slots[slot] = peer;
    session->players++;
    welcome(session, peer);
    for (master *record = session->public_records; record; record = record->next_public)
        replica_ensure(session, peer, record);
    bridge_peer_admitted(session, peer);
    if (slot == PT_HOST_SLOT)
        session_event(session, "join", peer, "%s joined as the host", peer->name);
    else
        session_event(session, "join", peer, "%s joined in slot %d", peer->name, slot);
    if (session->handlers.joined)
        session->handlers.joined(session->user, peer->entry.id, slot);
}

void admission_consider(pt_session *session, member *peer, message *hello)
{
    pt_error why;
    int32_t slot = PT_NO_SLOT;
    take_name(session, peer, hello);
    if (!check_versions(session, hello, &why))
        member_drop(session, peer, PT_REASON_VERSION_MISMATCH, "%s", why.text);
    else if (get_uint(hello, JOIN_SCHEMA) != session->schema->hash)
        member_drop(session, peer, PT_REASON_DEFINITIONS_MISMATCH, "%s",
                    reason_meaning(PT_REASON_DEFINITIONS_MISMATCH));
    else if (session->players == session->max_peers)
        member_drop(session, peer, PT_REASON_FULL, "the session is full, with %zu of %u players",
                    session->players, session->max_peers);
    else if (!choose_slot(session, hello, &slot, &why))
        member_drop(session, peer, PT_REASON_ADMISSION_REJECTED, "%s", why.text);
    else if (message_ok(hello))
        admit(session, peer, slot);
}
