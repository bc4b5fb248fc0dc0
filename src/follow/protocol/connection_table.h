/* The connections of one followed socket. It tells the handlers when one opens or ends. */
#ifndef FOLLOW_PROTOCOL_CONNECTION_TABLE_H
#define FOLLOW_PROTOCOL_CONNECTION_TABLE_H

#include "follow/protocol/follower.h"

typedef struct connection_table {
    follower *owner;
    follow_config config;
    uint64_t now_ms;
    connection *all; /* hashed by address and player's slot */
    connection *by_slot[FORMAT_NO_SLOT];
    connection *overheard; /* these have no slot yet */
    size_t held_bytes;     /* by all the streams */
    bool has_opened;
} connection_table;

connection *connection_table_find(const connection_table *self, const socket_address *player,
                                  uint16_t player_slot);
/* The connection that the server would give a player's datagram to, or NULL. */
connection *connection_table_find_receiver(const connection_table *self,
                                           const socket_address *player,
                                           const parsed_datagram *header);
/* Ends any connection with the same address and player's slot, or the same slot at the server. NULL
 * if it is overheard and there are too many. */
connection *connection_table_add(connection_table *self, const connection_id *id,
                                 connection_state state);
void connection_table_open(connection_table *self, connection *conn);
/* Opens and returns the overheard connection that a player's datagram acknowledges, if any. */
connection *connection_table_open_overheard(connection_table *self, const socket_address *player,
                                            parsed_datagram *datagram);
void connection_table_end(connection_table *self, connection *conn, follow_end why, uint32_t code);
/* For one that the server has dropped without a disconnect. */
void connection_table_end_dropped(connection_table *self, connection *conn);
/* Frees it, and calls no handler. */
void connection_table_remove(connection_table *self, connection *conn);

#endif
