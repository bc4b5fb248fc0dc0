/* Applies a datagram's commands to its connection, and passes on the packets that result. */
#ifndef FOLLOW_PROTOCOL_COMMANDS_H
#define FOLLOW_PROTOCOL_COMMANDS_H

#include "follow/protocol/connection_table.h"

/* Stops where the receiver's ENet would. */
void follow_commands(connection_table *table, connection *conn, const follow_datagram *in,
                     parsed_datagram *datagram);
/* Passes on the packets that have waited too long for commands that we missed. */
void follow_overdue_packets(connection_table *table, connection *conn);

#endif
