/* Packs a run of messages for one connection into as few packets as will hold them. */
#ifndef SESSION_COMMON_OUTBOX_H
#define SESSION_COMMON_OUTBOX_H

#include "net/transport.h"
#include "wire/message.h"
#include "wire/value.h"

#define OUTBOX_SEND_FAILED "the link could take no more"

enum { PLAY_MAX_MESSAGE = PT_MAX_FIELDS * (VALUE_MAX_ENCODED + 12) + 128 };

typedef struct outbox {
    link_conn *conn;
    delivery how;
    pt_writer writer;
    size_t last_at; /* where the newest message starts */
    size_t sent;
    bool failed; /* a reliable message was lost, so the connection is of no more use */
    uint8_t space[LINK_MAX_LATEST + PLAY_MAX_MESSAGE];
} outbox;

void outbox_open(outbox *box, link_conn *conn, delivery how);
/* Starts a message. Finish it before starting the next. */
draft outbox_add(outbox *box, unsigned type);
/* The same for a caller that writes the whole message itself. */
pt_writer *outbox_next(outbox *box);
/* Opens a reliable outbox, and starts its first message. */
draft outbox_begin(outbox *box, link_conn *conn, unsigned type);
/* False once the backlog, or one update's share of latest state, is used up. */
bool outbox_has_room(const outbox *box);
/* Sends the rest. False if the connection has failed. */
bool outbox_send(outbox *box);

#endif
