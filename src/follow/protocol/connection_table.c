#include "follow/protocol/connection_table.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "app/xalloc.h"

enum { MAX_CONNECTIONS = 3 * FORMAT_NO_SLOT, AMBIGUOUS_MS = 5000 };

static connection_key key_of(const socket_address *address, uint16_t player_slot)
{
    connection_key key = {.port = address->port, .player_slot = player_slot};
    memcpy(key.ip, address->ip, sizeof key.ip);
    return key;
}

connection *connection_table_find(const connection_table *self, const socket_address *player,
                                  uint16_t player_slot)
{
    connection_key key = key_of(player, player_slot);
    connection *found;
    HASH_FIND(hh, self->all, &key, sizeof key, found);
    return found;
}

static bool is_at(const connection *conn, const socket_address *address)
{
    return conn->key.port == address->port &&
           memcmp(conn->key.ip, address->ip, sizeof address->ip) == 0;
}

connection *connection_table_find_receiver(const connection_table *self,
                                           const socket_address *player,
                                           const parsed_datagram *header)
{
    connection *conn = self->by_slot[header->slot];
    return conn && conn->id.server_session == header->session && is_at(conn, player) ? conn : NULL;
}

static void free_streams(connection_table *self, connection *conn)
{
    for (size_t i = 0; i < COUNT(conn->streams); i++)
        stream_free(&conn->streams[i], &self->held_bytes);
}

void connection_table_remove(connection_table *self, connection *conn)
{
    if (conn->state == CONNECTION_OVERHEARD)
        DL_DELETE(self->overheard, conn);
    else if (self->by_slot[conn->id.server_slot] == conn)
        self->by_slot[conn->id.server_slot] = NULL;
    /* NOLINTNEXTLINE(clang-analyzer-*): it cannot tell that the connection is in the table */
    HASH_DELETE(hh, self->all, conn);
    free_streams(self, conn);
    free(conn->meters[false]);
    free(conn->meters[true]);
    free(conn);
}

void connection_table_end(connection_table *self, connection *conn, follow_end why, uint32_t code)
{
    if (conn->state == CONNECTION_OVERHEARD || conn->state == CONNECTION_ENDED)
        return;
    bool was_open = conn->state == CONNECTION_OPEN;
    conn->state = CONNECTION_ENDED;
    conn->ended_ms = self->now_ms;
    free_streams(self, conn);
    if (was_open)
        self->config.handlers->ended(self->config.user, conn, why, code);
}

void connection_table_end_dropped(connection_table *self, connection *conn)
{
    static const follow_end ends[] = {[DEPARTURE_TIMED_OUT] = FOLLOW_TIMED_OUT,
                                      [DEPARTURE_FORGOTTEN] = FOLLOW_FORGOTTEN,
                                      [DEPARTURE_UNSEEN] = FOLLOW_UNSEEN};
    connection_table_end(self, conn, ends[departure_why(&conn->departure)], 0);
}

/* The server has one connection in a slot, so any other there has ended. */
static void take_slot(connection_table *self, connection *conn)
{
    connection *earlier = self->by_slot[conn->id.server_slot];
    if (earlier)
        connection_table_end_dropped(self, earlier);
    self->by_slot[conn->id.server_slot] = conn;
}

static connection *create(const connection_table *self, const connection_id *id,
                          connection_state state)
{
    connection *conn = xcalloc(1, sizeof *conn);
    conn->id = *id;
    conn->key = key_of(&id->address, id->player_slot);
    conn->state = state;
    conn->follower = self->owner;
    conn->counted_ms = self->now_ms;
    conn->meters[false] = xcalloc(1, sizeof(ack_meter));
    conn->meters[true] = self->config.may_be_player ? xcalloc(1, sizeof(ack_meter)) : NULL;
    departure_start(&conn->departure, self->now_ms);
    for (size_t i = 0; i < COUNT(conn->streams); i++) {
        conn->streams[i].joined_late = state != CONNECTION_ACCEPTED;
        conn->streams[i].may_miss = state != CONNECTION_ACCEPTED || self->config.is_capture;
    }
    return conn;
}

connection *connection_table_add(connection_table *self, const connection_id *id,
                                 connection_state state)
{
    connection *earlier = connection_table_find(self, &id->address, id->player_slot);
    bool replaces = earlier != NULL;
    if (replaces) {
        follow_end why = earlier->departure.gap_ends_ms ? FOLLOW_UNSEEN : FOLLOW_RECONNECTED;
        connection_table_end(self, earlier, why, 0);
        connection_table_remove(self, earlier);
    }
    if (state == CONNECTION_OVERHEARD && HASH_COUNT(self->all) >= MAX_CONNECTIONS)
        return NULL;
    connection *conn = create(self, id, state);
    conn->replaced_another = replaces;
    HASH_ADD(hh, self->all, key, sizeof conn->key, conn);
    xcheck_ok(HASH_ADDED(conn));
    if (state == CONNECTION_OVERHEARD)
        DL_APPEND(self->overheard, conn);
    else
        take_slot(self, conn);
    return conn;
}

void connection_table_open(connection_table *self, connection *conn)
{
    bool is_new = conn->state == CONNECTION_ACCEPTED;
    conn->state = CONNECTION_OPEN;
    self->has_opened = true;
    self->config.handlers->opened(self->config.user, conn, is_new);
}

/* Connections from one port can be sent the same command at the same time. If they keep in step for
 * long, they are taken to answer in order. */
static connection *find_acknowledged(const connection_table *self, const socket_address *player,
                                     const datagram_ack *ack)
{
    connection *found = NULL;
    size_t candidates = 0;
    for (connection *conn = self->overheard; conn; conn = conn->next) {
        if (!is_at(conn, player))
            continue;
        bool matches = ack_meter_awaits(conn->meters[false], ack);
        candidates += matches || departure_awaits(&conn->departure, ack);
        if (matches && !found)
            found = conn;
    }
    return found && (candidates == 1 || self->now_ms >= found->counted_ms + AMBIGUOUS_MS) ? found
                                                                                          : NULL;
}

/* The acknowledgement shows it to be ENet, and pairs the server's slot with the player's. */
connection *connection_table_open_overheard(connection_table *self, const socket_address *player,
                                            parsed_datagram *datagram)
{
    const uint8_t *start = datagram->body.at;
    connection *conn = NULL;
    for (datagram_ack ack; !conn && datagram_next_ack(&datagram->body, &ack);)
        conn = find_acknowledged(self, player, &ack);
    datagram->body.at = start;
    if (!conn)
        return NULL;
    DL_DELETE(self->overheard, conn);
    conn->id.server_slot = datagram->slot;
    conn->id.server_session = datagram->session;
    take_slot(self, conn);
    *conn->meters[false] = (ack_meter){0}; /* earlier acknowledgements were not matched */
    departure_start(&conn->departure, self->now_ms);
    conn->counted_ms = self->now_ms;
    connection_table_open(self, conn);
    return conn;
}
