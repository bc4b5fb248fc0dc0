/* Serves consoles' requests for the session's history. A worker thread reads, narrows and
 * compresses each piece; the game's thread only forwards it. */
#ifndef AGENT_ADMIN_HISTORY_REQUESTS_H
#define AGENT_ADMIN_HISTORY_REQUESTS_H

#include "agent/core/console_io.h"

/* Takes a FETCH or a CANCEL. */
void history_requests_take(pt_agent *agent, console *from, message *in);
/* Collects the piece that the worker has finished, and gives it the next console's request. */
void history_requests_update(pt_agent *agent);
/* Writes the next part of a finished piece, of at most `size` bytes. False if there is none. */
bool history_requests_write(console *to, pt_writer *out, size_t size);
/* Call it before a console is freed. */
void history_requests_forget(console *client);
/* It does not wait for the worker. */
void history_requests_close(pt_agent *agent);

#endif
