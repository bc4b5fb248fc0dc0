/* Packs the messages for one connection into as few packets as possible. */
#ifndef SESSION_COMMON_OUTBOX_H
#define SESSION_COMMON_OUTBOX_H

#include "net/transport.h"
#include "session/common/message_count.h"
#include "wire/message.h"
#include "wire/value.h"

#define OUTBOX_SEND_FAILED "the connection could not accept more data"

enum { PLAY_MAX_MESSAGE = PT_MAX_FIELDS * (VALUE_MAX_ENCODED + 12) + 128 };

typedef struct outbox {
    link_conn *conn;
    delivery how;
    message_counter *counter; /* NULL at first; set it before the first message is finished */
    pt_writer writer;
    size_t last_at; /* where the newest message starts */
    size_t sent;
    bool failed; /* a reliable send failed, so the connection must be closed */
    uint8_t space[LINK_MAX_LATEST + PLAY_MAX_MESSAGE];
} outbox;

void outbox_open(outbox *box, link_conn *conn, delivery how);
/* Starts a message. Finish it before starting the next. */
draft outbox_add(outbox *box, unsigned type);
/* The same for a caller that writes the whole message itself. */
pt_writer *outbox_next(outbox *box);
/* Opens a reliable outbox, and starts its first message. */
draft outbox_begin(outbox *box, link_conn *conn, unsigned type);
/* False once the reliable backlog is full, or this update's budget of latest state is spent. */
bool outbox_has_room(const outbox *box);
/* Sends what is still buffered. False if a reliable send has failed. */
bool outbox_send(outbox *box);

/* Oversized latest state is sent reliably if the backlog allows, and is otherwise dropped. */
static inline bool outbox_drops(const outbox *box, size_t size)
{
    return size > LINK_MAX_LATEST && box->how == DELIVER_LATEST &&
           link_backlog(box->conn) >= PLAY_MAX_BACKLOG;
}

/* Whether the newest message, once it is written, counts as traffic. */
static inline bool outbox_counts_newest(const outbox *box)
{
    return message_counter_agent(box->counter) &&
           !outbox_drops(box, box->writer.size - box->last_at);
}

#endif
