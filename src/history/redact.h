/* Filters the messages for a file. It removes packets, which can hold passwords, unless the user
 * asks for them, and addresses if the user asks. */
#ifndef HISTORY_REDACT_H
#define HISTORY_REDACT_H

#include "base/buffer.h"
#include "mirror/history_messages.h"

/* Zeroed, it keeps addresses and removes packets. */
typedef struct redactor {
    bool hide_addresses;
    bool keep_packets;                   /* nothing inside a packet is hidden */
    uint8_t address_field[PT_MAX_TYPES]; /* of each type, counted from 1; 0 if it has none */
    uint8_t last_address_field;          /* the same, of the last record */
} redactor;

/* Appends the messages, filtered. Pass the blocks in order, since types are learnt on the way. */
void redact(redactor *self, const buffer *messages, buffer *out);
/* The same for one message, of which get_key() must not have consumed any value. */
void redact_message(redactor *self, message *in, buffer *out);

#endif
