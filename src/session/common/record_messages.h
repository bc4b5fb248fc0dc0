/* A quick way to write and read the messages that a crowd sends by the hundred thousand. Each
 * begins with a record's id and two more numbers. The bytes are those of wire/message.h, which
 * still reads any such message that is laid out in another way. */
#ifndef SESSION_COMMON_RECORD_MESSAGES_H
#define SESSION_COMMON_RECORD_MESSAGES_H

#include "session/common/outbox.h"
#include "session/common/protocol.h"

/* Of a RECORD, an UPDATE or an ACK. */
typedef struct record_head {
    pt_id id;
    uint64_t serial, version;
} record_head;

/* More keys may be put after it. */
draft record_message_begin(outbox *box, play_message type, record_head head);
record_head record_message_head(message *in);

/* These take the next message if it is of that type and in the usual layout. Otherwise they give
 * false, and take nothing. An update is left at its changes, which the caller must read or skip. */
bool record_message_read_ack(pt_reader *reader, record_head *head);
bool record_message_read_update(pt_reader *reader, record_head *head);

#endif
