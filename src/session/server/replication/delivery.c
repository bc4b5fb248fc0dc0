#include "session/server/replication/delivery.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "session/common/fields.h"
#include "session/schema/schema.h"
#include "session/server/core/server_peer.h"
#include "session/server/replication/replicas.h"
#include "session/server/replication/resync.h"
#include "session/server/replication/server_record.h"

static void write_settings(const pt_session *session, server_peer *peer, outbox *box)
{
    for (size_t i = 0; i < session->schema->setting_count; i++) {
        draft out = outbox_add(box, PLAY_SETTING);
        put_uint(out, SETTING_KEY_NUMBER, i);
        value_write(put_key(out, SETTING_KEY_VALUE), &session->settings[i]);
    }
    put_uint(outbox_add(box, PLAY_ROOM), ROOM_NUMBER, session->room);
    peer->settings_version = session->settings_version;
}

static draft begin_message(outbox *box, play_message type, const replica *copy)
{
    record_head head = {
        .id = copy->entry.id, .serial = copy->serial, .version = copy->record->view.version};
    return record_message_begin(box, type, head);
}

static void note_size(field_sizes *sizes, size_t field, size_t size)
{
    sizes->items[sizes->count].field = (uint8_t)field;
    sizes->items[sizes->count++].size = (uint16_t)size;
}

static void add_newest(record_traffic *sum, const outbox *box, const server_record *record)
{
    if (!outbox_counts_newest(box))
        return;
    sum->type = record->view.type;
    sum->messages++;
    sum->bytes += box->writer.size - box->last_at;
}

/* Tells the agent, and empties `sum`. */
static void count_traffic(const pt_session *session, record_traffic *sum, const field_sizes *sizes)
{
    if (sum->messages == 0)
        return;
    pt_agent_count_type(session->agent, sum->type, PT_OUTGOING, sum->bytes, sum->messages);
    for (size_t i = 0; i < sizes->count; i++)
        pt_agent_count_field(session->agent, sum->type, sizes->items[i].field, PT_OUTGOING,
                             sizes->items[i].size * sum->messages, sum->messages);
    *sum = (record_traffic){0};
}

void delivery_count_traffic(pt_session *session)
{
    for (size_t i = 0; session->agent && i < ENCODING_CACHE_SIZE; i++)
        count_traffic(session, &session->encoded[i].uncounted, &session->encoded[i].fields);
}

static void write_whole(replica *copy, outbox *box)
{
    const server_record *record = copy->record;
    copy->serial = ++copy->peer->last_serial;
    copy->acknowledged = record->view.version;
    copy->hash_term = fields_hash_term(record->entry.id, record->view.version, record->hash);
    draft out = begin_message(box, PLAY_RECORD, copy);
    put_int(out, RECORD_KEY_TYPE, record->view.type);
    put_uint(out, RECORD_KEY_OWNER, record->view.owner);
    pt_write_array(put_key(out, RECORD_KEY_VALUES), record->type->count);
    field_sizes sizes;
    sizes.count = 0;
    for (size_t i = 0; i < record->type->count; i++) {
        size_t start = out.writer->size;
        value_write(out.writer, &record->values[i]);
        note_size(&sizes, i, out.writer->size - start);
    }
    record_traffic sent = {0};
    add_newest(&sent, box, record);
    count_traffic(copy->peer->session, &sent, &sizes);
}

static void write_next_reliable(server_peer *peer, outbox *box)
{
    replica *copy = peer->to_send_whole;
    DL_DELETE(peer->to_send_whole, copy);
    copy->queue = NULL;
    if (copy->record) {
        write_whole(copy, box);
        peer->resync.sent++;
    } else {
        put_uint(outbox_add(box, PLAY_GONE), RECORD_KEY_ID, copy->entry.id);
        free(copy);
    }
}

static void send_reliable(pt_session *session, server_peer *peer)
{
    outbox box;
    server_peer_open(peer, &box, DELIVER_RELIABLE);
    if (!outbox_has_room(&box))
        return;
    resync_write_begin(peer, &box);
    if (peer->settings_version != session->settings_version)
        write_settings(session, peer, &box);
    while (peer->to_send_whole && outbox_has_room(&box))
        write_next_reliable(peer, &box);
    resync_write_end(session, peer, &box);
    server_peer_send(peer, &box);
}

static void encode_changes(const replica *copy, pt_writer *changes, field_sizes *sizes)
{
    const server_record *record = copy->record;
    size_t changed = 0;
    sizes->count = 0;
    for (size_t i = 0; i < record->type->count; i++)
        changed += record->changed_at[i] > copy->acknowledged;
    pt_write_array(changes, 2 * changed);
    for (size_t i = 0; i < record->type->count; i++) {
        if (record->changed_at[i] <= copy->acknowledged)
            continue;
        size_t start = changes->size;
        pt_write_uint(changes, i);
        value_write(changes, &record->values[i]);
        note_size(sizes, i, changes->size - start);
    }
}

static void write_update(pt_session *session, const replica *copy, outbox *box)
{
    pt_writer *out = put_key(begin_message(box, PLAY_UPDATE, copy), RECORD_KEY_CHANGES);
    encoded_changes *cached = &session->encoded[copy->entry.id % ENCODING_CACHE_SIZE];
    uint64_t version = copy->record->view.version;
    size_t start = out->size;
    if (cached->record == copy->entry.id && cached->from == copy->acknowledged &&
        cached->to == version) {
        memcpy(out->data + start, cached->bytes, cached->size);
        out->size += cached->size;
        add_newest(&cached->uncounted, box, copy->record);
        return;
    }
    count_traffic(session, &cached->uncounted, &cached->fields);
    cached->record = 0;
    encode_changes(copy, out, &cached->fields);
    add_newest(&cached->uncounted, box, copy->record);
    if (out->size - start > sizeof cached->bytes)
        return;
    cached->record = copy->entry.id;
    cached->from = copy->acknowledged;
    cached->to = version;
    cached->size = out->size - start;
    memcpy(cached->bytes, out->data + start, cached->size);
}

static void write_updates(pt_session *session, server_peer *peer, outbox *box)
{
    uint64_t now_ms = session->now_ms;
    while (peer->in_flight && now_ms - peer->in_flight->sent_ms >= peer->resend_ms)
        replica_queue(peer->in_flight, &peer->to_update);
    while (peer->to_update && outbox_has_room(box)) {
        replica *copy = peer->to_update;
        write_update(session, copy, box);
        copy->sent_ms = now_ms;
        replica_queue(copy, &peer->in_flight);
    }
}

void delivery_confirm_writes(const server_record *record, outbox *box)
{
    draft out = outbox_add(box, PLAY_WRITTEN);
    put_uint(out, RECORD_KEY_ID, record->entry.id);
    put_uint(out, RECORD_KEY_SEQUENCE, record->write_sequence);
}

static void send_latest(pt_session *session, server_peer *peer)
{
    outbox box;
    server_peer_open(peer, &box, DELIVER_LATEST);
    if (peer->unconfirmed) {
        const server_record *record = server_record_find(session, peer, peer->unconfirmed);
        if (record && record->owner == peer)
            delivery_confirm_writes(record, &box);
        peer->unconfirmed = 0;
    }
    if (!peer->resync.in_full_copy)
        write_updates(session, peer, &box);
    if (session->now_ms >= peer->heartbeat_ms) {
        peer->heartbeat_ms = session->now_ms + session->heartbeat_timeout_ms / PLAY_HEARTBEATS;
        outbox_add(&box, PLAY_ALIVE);
    }
    outbox_send(&box);
}

void delivery_update(pt_session *session, server_peer *peer)
{
    if (peer->reached == REACHED_ADMITTED &&
        (peer->to_send_whole || peer->settings_version != session->settings_version ||
         peer->resync.stage == RESYNC_ASKED || peer->resync.in_full_copy))
        send_reliable(session, peer);
    if (peer->conn && peer->reached >= REACHED_LOGIN)
        send_latest(session, peer);
}
