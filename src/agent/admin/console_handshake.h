/* Admits a console: checks its hello, redeems its invite, and sends the welcome. */
#ifndef AGENT_ADMIN_CONSOLE_HANDSHAKE_H
#define AGENT_ADMIN_CONSOLE_HANDSHAKE_H

#include "agent/core/console_io.h"

/* Handles the payload of one Noise handshake message. */
void console_handshake_read(pt_agent *agent, console *client, pt_reader *payload);
void console_handshake_welcome(pt_agent *agent, console *client);

#endif
