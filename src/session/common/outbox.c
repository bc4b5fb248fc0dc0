#include "session/common/outbox.h"

#include <string.h>

#include "session/common/protocol.h"

void outbox_open(outbox *box, link_conn *conn, delivery how)
{
    box->conn = conn;
    box->how = how;
    box->counter = NULL;
    box->writer = pt_writer_over(box->space, sizeof box->space);
    box->last_at = box->sent = 0;
    box->failed = false;
}

/* Its type follows the head of an array, in one byte or two. */
static void count_newest(outbox *box)
{
    enum { NEXT_BYTE = 24 };
    const uint8_t *start = box->space + box->last_at;
    if (box->writer.size > box->last_at && outbox_counts_newest(box))
        message_count(box->counter, start[1] < NEXT_BYTE ? start[1] : start[2], PT_OUTGOING,
                      box->writer.size - box->last_at, 1);
}

static void send_front(outbox *box, size_t size)
{
    if (size == 0)
        return;
    if (box->how == DELIVER_RELIABLE)
        box->failed |= !link_send(box->conn, DELIVER_RELIABLE, box->space, size);
    else if (size <= LINK_MAX_LATEST)
        link_send(box->conn, DELIVER_LATEST, box->space, size);
    else if (!outbox_drops(box, size))
        link_send(box->conn, DELIVER_RELIABLE, box->space, size);
    box->sent += size;
    box->writer.size -= size;
    memmove(box->space, box->space + size, box->writer.size);
}

static void send_full_packets(outbox *box)
{
    count_newest(box);
    if (box->writer.size > LINK_MAX_LATEST)
        send_front(box, box->last_at);
    if (box->writer.size > LINK_MAX_LATEST)
        send_front(box, box->writer.size);
    box->last_at = box->writer.size;
}

pt_writer *outbox_next(outbox *box)
{
    send_full_packets(box);
    return &box->writer;
}

draft outbox_add(outbox *box, unsigned type)
{
    return message_begin(outbox_next(box), type);
}

draft outbox_begin(outbox *box, link_conn *conn, unsigned type)
{
    outbox_open(box, conn, DELIVER_RELIABLE);
    return outbox_add(box, type);
}

bool outbox_has_room(const outbox *box)
{
    if (box->how == DELIVER_LATEST)
        return box->sent + box->writer.size < PLAY_LATEST_PER_UPDATE;
    return !box->failed && link_backlog(box->conn) + box->writer.size < PLAY_MAX_BACKLOG;
}

bool outbox_send(outbox *box)
{
    send_full_packets(box);
    send_front(box, box->writer.size);
    box->last_at = 0;
    return !box->failed;
}
