#include "session/server/receive.h"

#include <string.h>

#include "base/util.h"
#include "session/common/fields.h"
#include "session/common/join_crypto.h"
#include "session/schema/schema.h"
#include "session/server/core/server_peer.h"
#include "session/server/exchange.h"
#include "session/server/join/admission.h"
#include "session/server/join/handshake.h"
#include "session/server/join/logins.h"
#include "session/server/replication/delivery.h"
#include "session/server/replication/desync_diff.h"
#include "session/server/replication/replicas.h"
#include "session/server/replication/resync.h"
#include "session/server/replication/server_record.h"
#include "session/server/replication/sync.h"

/* Returns `allowed`, and counts a refusal. */
static bool permit(server_peer *peer, bool allowed)
{
    if (!allowed)
        peer->refused_requests++;
    return allowed;
}

static bool rules_allow(pt_session *session, server_peer *peer, pt_request request)
{
    request.peer = peer->entry.id;
    return permit(peer,
                  !session->handlers.allow || session->handlers.allow(session->user, &request));
}

/* A player's own record is created and removed only when that player joins and leaves. */
static bool is_world_type(const pt_session *session, server_peer *peer, int64_t type)
{
    return permit(peer, !session->schema->types[type].player);
}

/* A missing record is not counted as a refusal: the sender may not know of its removal yet. */
static server_record *owned_record(pt_session *session, server_peer *peer, message *in)
{
    server_record *record = server_record_find(session, peer, get_uint(in, RECORD_KEY_ID));
    return record && permit(peer, record->owner == peer) ? record : NULL;
}

static void on_create(pt_session *session, server_peer *peer, message *in)
{
    int64_t number = get_int(in, RECORD_KEY_TYPE);
    const record_type *type = schema_type(session->schema, number);
    pt_value owned[PT_MAX_FIELDS] = {0};
    pt_value values[PT_MAX_FIELDS];
    if (!type || !fields_read(get_key(in, RECORD_KEY_VALUES), type, owned)) {
        in->failed = true;
    } else if (permit(peer, peer->slot == PT_HOST_SLOT) && is_world_type(session, peer, number) &&
               (!session->schema->types[number].per_room ||
                get_uint(in, RECORD_KEY_ROOM) == session->room)) {
        memcpy(values, owned, sizeof values);
        pt_request request = {.kind = PT_REQUEST_CREATE, .type = (int)number, .values = values};
        if (rules_allow(session, peer, request))
            pt_session_add_record(session, (int)number, peer->entry.id, values);
    }
    values_release(owned, PT_MAX_FIELDS);
}

static void on_remove(pt_session *session, server_peer *peer, message *in)
{
    server_record *record = owned_record(session, peer, in);
    if (!record || !is_world_type(session, peer, record->view.type))
        return;
    pt_request request = {
        .kind = PT_REQUEST_REMOVE, .type = record->view.type, .record = &record->view};
    if (rules_allow(session, peer, request))
        server_record_remove(session, record);
}

/* Each field carries the sequence of its last write, so a repeat is applied only once. */
static void apply_change(pt_session *session, server_record *record, pt_reader *changes,
                         uint64_t seen)
{
    text_space space;
    uint64_t field = pt_read_uint(changes);
    uint64_t sequence = pt_read_uint(changes);
    changes->failed |= field >= record->type->count;
    if (changes->failed)
        return;
    pt_value value = fields_read_one(changes, &record->type->fields[field], &space);
    if (changes->failed || sequence <= seen)
        return;
    record->write_sequence = MAX(record->write_sequence, sequence);
    pt_request request = {.kind = PT_REQUEST_WRITE,
                          .type = record->view.type,
                          .record = &record->view,
                          .field = field,
                          .values = &value};
    if (rules_allow(session, record->owner, request))
        server_record_write(session, record, field, value);
}

static void on_write(pt_session *session, server_peer *peer, message *in, outbox *answers)
{
    server_record *record = owned_record(session, peer, in);
    pt_reader *changes = get_key(in, RECORD_KEY_CHANGES);
    if (!record || !changes || get_uint(in, RECORD_KEY_ROOM) != session->room)
        return;
    uint64_t seen = record->write_sequence;
    for (size_t left = pt_read_array(changes) / 3; left > 0 && !changes->failed; left--)
        apply_change(session, record, changes, seen);
    if (session->schedule.interval_ms &&
        (!peer->unconfirmed || peer->unconfirmed == record->entry.id))
        peer->unconfirmed = record->entry.id;
    else
        delivery_confirm_writes(record, answers);
}

static void on_action(pt_session *session, const server_peer *peer, message *in)
{
    text_space space;
    pt_reader *value = get_key(in, ACTION_KEY_VALUE);
    uint64_t kind = get_uint(in, ACTION_KEY_KIND);
    pt_action action = {.kind = (uint32_t)kind,
                        .target = get_uint(in, ACTION_KEY_TARGET),
                        .value = value ? value_read(value, PT_NONE, &space) : pt_none()};
    in->failed |= kind > UINT32_MAX;
    if (get_uint(in, ACTION_KEY_ROOM) == session->room && message_ok(in) &&
        session->handlers.action)
        session->handlers.action(session->user, peer->entry.id, &action);
}

static void from_player(pt_session *session, server_peer *peer, message *in, outbox *answers)
{
    switch (in->type) {
    case PLAY_ACK:
        replica_acknowledge(peer, record_message_head(in));
        break;
    case PLAY_WRITE:
        on_write(session, peer, in, answers);
        break;
    case PLAY_CREATE:
        on_create(session, peer, in);
        break;
    case PLAY_REMOVE:
        on_remove(session, peer, in);
        break;
    case PLAY_NEXT_ROOM:
        if (permit(peer, peer->slot == PT_HOST_SLOT))
            pt_session_next_room(session);
        break;
    case PLAY_ACTION:
        on_action(session, peer, in);
        break;
    case PLAY_REPORT:
        sync_check_report(session, peer, in);
        break;
    case PLAY_FULL_COPY_HASH:
        resync_check_hash(session, peer, in);
        break;
    case PLAY_FETCHED:
        desync_diff_on_fetched(session, peer, in);
        break;
    default:
        exchange_receive(session, peer, in, answers);
        break;
    }
}

static void from_joining_peer(pt_session *session, server_peer *peer, message *in)
{
    buffer payload = {0};
    message hello;
    if (handshake_receive(session, peer, in, &payload, &hello)) {
        bool passed = admission_check_hello(session, peer, &hello);
        if (passed && session->logins)
            logins_begin(session, peer, &hello);
        else if (passed)
            admission_proceed(session, peer);
        in->failed |= !message_ok(&hello);
    }
    join_crypto_wipe(&payload);
}

static bool read_past_acks(server_peer *peer, pt_reader *reader, message *in)
{
    record_head ack;
    while (record_message_read_ack(reader, &ack))
        replica_acknowledge(peer, ack);
    return message_read(reader, in);
}

void receive_packet(void *user, link_conn *conn, const uint8_t *data, size_t size)
{
    pt_session *session = user;
    server_peer *peer = conn->user;
    pt_reader reader = pt_reader_over(data, size);
    message in;
    outbox answers;
    replicas_prefetch(peer);
    outbox_open(&answers, peer->conn, DELIVER_LATEST);
    peer->heard_ms = session->now_ms;
    while (peer->conn && read_past_acks(peer, &reader, &in)) {
        if (peer->slot != PT_NO_SLOT)
            from_player(session, peer, &in, &answers);
        else if (peer->reached == REACHED_CONNECTED)
            from_joining_peer(session, peer, &in);
        reader.failed |= !message_ok(&in);
    }
    if (reader.failed)
        server_peer_drop(session, peer, PT_REASON_TRANSPORT_ERROR, "it sent a malformed message");
    if (peer->conn)
        outbox_send(&answers);
}
