/* Fast paths for the most frequent messages, which begin with a record's id, serial and version.
 * The bytes are those of wire/message.h, which still reads any other layout of them. */
#ifndef SESSION_COMMON_RECORD_MESSAGES_H
#define SESSION_COMMON_RECORD_MESSAGES_H

#include "session/common/outbox.h"
#include "session/common/protocol.h"

/* The first three keys of a RECORD, an UPDATE or an ACK. */
typedef struct record_head {
    pt_id id;
    uint64_t serial, version;
} record_head;

/* The caller may add more keys. */
draft record_message_begin(outbox *box, play_message type, record_head head);
record_head record_message_head(message *in);

/* These consume the next message if it has that type and the usual layout, and otherwise return
 * false and consume nothing. The caller must then read or skip an update's changes. */
bool record_message_read_ack(pt_reader *reader, record_head *head);
bool record_message_read_update(pt_reader *reader, record_head *head);

#endif
