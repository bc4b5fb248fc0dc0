/* Takes IP addresses out of text that viewers will see. */
#ifndef AGENT_COMMANDS_ADDRESS_MASK_H
#define AGENT_COMMANDS_ADDRESS_MASK_H

#include "base/buffer.h"

/* Appends the text with "(address)" for each IPv4 or IPv6 address, even a mistyped one. */
void append_without_addresses(buffer *out, const char *text);

#endif
