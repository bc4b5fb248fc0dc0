/* The admin protocol's messages, on the client's side: hello, subscription, commands and results.
 */
#ifndef CONSOLE_CLIENT_CLIENT_MESSAGES_H
#define CONSOLE_CLIENT_CLIENT_MESSAGES_H

#include "console/client/client_internal.h"

void client_send_hello(client *self);
void client_send_focus(client *self);
/* Returns the command's number, or 0 if the connection failed. */
uint64_t client_send_command(client *self, const admin_command *command);
/* Acknowledges the bytes received, if an acknowledgement is due. */
void client_acknowledge(client *self);
/* Handles a decrypted frame that arrived after the handshake. */
void client_take_frame(client *self, pt_reader *frame);

#endif
