#include "support/fake_session.h"

#include <stdlib.h>

#include "base/util.h"
#include "mirror/history_messages.h"
#include "wire/value.h"

static uint8_t space[4096];
static pt_writer writer;

static draft begin(unsigned type)
{
    writer = pt_writer_over(space, sizeof space);
    return message_begin(&writer, type);
}

static void deliver(const fake_session *self)
{
    pt_reader reader = pt_reader_over(space, writer.size);
    message in;
    if (!message_read(&reader, &in) || !mirror_apply(self->mirror, &in, NULL))
        abort();
}

static void put_pairs(fake_session *self, draft out, unsigned key)
{
    pt_pair items[] = {{"hits", pt_int(rng_below(&self->random, 3))},
                       {"address", pt_text(FAKE_SESSION_ADDRESS)}};
    pairs_write(put_key(out, key), &(pairs){items, COUNT(items)}, NULL);
}

void fake_session_status(fake_session *self, int64_t later_ms)
{
    draft out = begin(ADMIN_STATUS);
    put_int(out, STATUS_TIME, self->time_ms += later_ms);
    put_uint(out, STATUS_UPTIME, self->uptime_ms += (uint64_t)llabs(later_ms));
    put_text(out, STATUS_STATE, "Serving");
    put_uint(out, STATUS_PLAYERS, id_map_count(&self->mirror->peers));
    put_figure(out, STATUS_TICK, rng_unit(&self->random));
    put_figure(out, STATUS_TICK_BUDGET, 16);
    put_figure(out, STATUS_CPU, (double)(self->uptime_ms % 97));
    put_figure(out, STATUS_MEMORY, (double)(self->uptime_ms % 89) * 4096);
    put_figure(out, STATUS_OUT, (double)(self->uptime_ms % 9973));
    put_pairs(self, out, STATUS_FACTS);
    if (self->uptime_ms % 7 < 3) {
        put_text(out, STATUS_FROZEN_BY, "ana");
        put_text(out, STATUS_FROZEN_REASON, "a look");
        put_figure(out, STATUS_FROZEN_LEFT, (double)(self->uptime_ms % 991));
    }
    deliver(self);
}

void fake_session_welcome(fake_session *self, bool restarted)
{
    static pt_field fields[] = {{"hp", PT_INT, NULL},
                                {"position", PT_VEC3, NULL},
                                {"address", PT_TEXT, NULL},
                                {"mood", PT_ENUM, "calm,angry"}};
    if (restarted)
        self->uptime_ms = self->events = self->packets = 0;
    draft out = begin(ADMIN_WELCOME);
    put_text(out, WELCOME_SESSION, "made-up");
    put_uint(out, WELCOME_INCARNATION, self->incarnation += restarted);
    put_text(out, WELCOME_ADMIN, "ana");
    put_uint(out, WELCOME_ROLE, PT_ROLE_OWNER);
    put_uint(out, WELCOME_TABLES, self->incarnation % 3 ? ALL_TABLES : FIRST_TABLES);
    deliver(self);
    fake_session_status(self, 5000);
    out = begin(ADMIN_TYPE);
    put_uint(out, TYPE_NUMBER, 3);
    type_write(put_key(out, TYPE_DEFINITION), &(record_type){"Player", fields, COUNT(fields)});
    deliver(self);
    put_uint(begin(ADMIN_SYNCED), ROWS_TABLE, TABLE_PEERS);
    deliver(self);
}

static void send_peer(fake_session *self, pt_id id)
{
    rng *random = &self->random;
    draft out = begin(ADMIN_PEER);
    put_uint(out, PEER_ID, id);
    put_int(out, PEER_SLOT, (int64_t)id - 2);
    put_text(out, PEER_NAME, id % 5 ? "Mika" : NULL);
    put_uint(out, PEER_STATE, rng_below(random, 9) > 0);
    put_bool(out, PEER_HOST, id == 1);
    put_text(out, PEER_ADDRESS, FAKE_SESSION_ADDRESS ":1");
    put_text(out, PEER_TRANSPORT, "udp");
    for (unsigned key = PEER_RTT; key <= PEER_OUT; key++)
        put_figure(out, key, rng_unit(random) * 300 - 10);
    put_uint(out, PEER_SYNC, rng_below(random, 4));
    put_int(out, PEER_JOINED, (int64_t)id * 1000);
    put_pairs(self, out, PEER_DETAILS);
    put_text(out, PEER_SIMULATED, rng_below(random, 9) ? NULL : "5% loss");
}

static void send_record(fake_session *self, pt_id id)
{
    rng *random = &self->random;
    pt_value values[] = {pt_int(rng_below(random, 200)),
                         pt_vec3((float)rng_unit(random), 0, (float)rng_unit(random)),
                         pt_text(FAKE_SESSION_ADDRESS),
                         rng_below(random, 2) ? pt_enum(1) : pt_none()};
    draft out = begin(ADMIN_RECORD);
    put_uint(out, RECORD_ID, id);
    put_uint(out, RECORD_TYPE, 3);
    put_uint(out, RECORD_OWNER, rng_below(random, 4));
    if (rng_below(random, 2)) {
        pt_write_array(put_key(out, RECORD_OBSERVERS), 1);
        pt_write_uint(&writer, rng_below(random, 4));
    }
    pt_write_array(put_key(out, RECORD_VALUES), COUNT(values));
    for (size_t i = 0; i < COUNT(values); i++)
        value_write(&writer, &values[i]);
}

void fake_session_player(fake_session *self, pt_id id)
{
    send_peer(self, id);
    deliver(self);
    send_record(self, id);
    deliver(self);
}

static void send_entry(fake_session *self, pt_id id, bool packet)
{
    draft out = begin(packet ? ADMIN_PACKET : ADMIN_EVENT);
    uint64_t *number = packet ? &self->packets : &self->events;
    put_uint(out, EVENT_NUMBER, *number += 1 + (rng_below(&self->random, 20) == 0));
    put_int(out, EVENT_TIME, self->time_ms + 1);
    put_text(out, EVENT_KIND, "note");
    put_uint(out, EVENT_PEER, id);
    put_text(out, EVENT_TEXT, packet ? FAKE_SESSION_SECRET : "something happened");
    if (packet)
        sample_write(out, &(packet_sample){true, 1, "reliable", 7, FAKE_SESSION_SECRET}, false);
    else
        put_pairs(self, out, EVENT_DETAILS);
}

static void send_table_message(fake_session *self, unsigned type, pt_id id)
{
    static const admin_table tables[] = {TABLE_PEERS, TABLE_RECORDS, TABLE_BANS, TABLE_ADMINS};
    draft out = begin(type);
    put_uint(out, ROWS_TABLE,
             type == ADMIN_SYNCED ? id % TABLE_COUNT : tables[rng_below(&self->random, 4)]);
    put_uint(out, ROWS_ID, id);
    if (type == ADMIN_ENTRY)
        put_pairs(self, out, ROWS_FIELDS);
}

static void send_traffic(fake_session *self, pt_id id)
{
    traffic_row row = {.group = id % 2 ? BY_KIND : BY_TYPE,
                       .name = "move",
                       .rates = {.out_bytes = rng_below(&self->random, 900), .updates = 2.5}};
    writer = pt_writer_over(space, sizeof space);
    traffic_row_write(&writer, id, &row);
}

static void send_definition(fake_session *self, bool setting)
{
    pt_value value = pt_enum(rng_below(&self->random, 2));
    draft out = begin(setting ? ADMIN_SETTING : ADMIN_COMMAND);
    if (setting) {
        field_write(put_key(out, SETTING_FIELD), &(pt_field){"difficulty", PT_ENUM, "off,hard"});
        value_write(put_key(out, value.as.integer ? SETTING_PENDING : SETTING_VALUE), &value);
        put_text(out, SETTING_WHEN, "next room");
    } else {
        put_text(out, COMMAND_NAME, "kick");
        put_bool(out, COMMAND_DESTRUCTIVE, true);
        put_text(out, COMMAND_UNAVAILABLE, value.as.integer ? "not now" : NULL);
    }
}

void fake_session_random_message(fake_session *self, uint32_t ids)
{
    static const unsigned about_tables[] = {ADMIN_GONE, ADMIN_GONE, ADMIN_ENTRY, ADMIN_SYNCED};
    pt_id id = 1 + rng_below(&self->random, ids);
    uint32_t dice = rng_below(&self->random, 1000);
    if (dice < 20)
        mirror_mark(self->mirror, dice % 2 ? TABLE_PEERS : TABLE_RECORDS, id, dice < 14);
    else if (dice < 22)
        mirror_note(self->mirror, "alert", id, "lagging");
    else if (dice < 23)
        send_table_message(self, ADMIN_RESET, id);
    else if (dice < 33)
        send_entry(self, id, dice % 2);
    else if (dice < 50)
        send_definition(self, dice % 2);
    else if (dice < 70)
        send_traffic(self, id);
    else if (dice < 200)
        send_table_message(self, about_tables[dice % 4], id);
    else
        (dice % 2 ? send_peer : send_record)(self, id);
    if (dice >= 22)
        deliver(self);
}
