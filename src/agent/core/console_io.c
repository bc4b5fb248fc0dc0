#include "agent/core/console_io.h"

enum { MAX_BACKLOG = 1 << 20 }; /* bytes; limits the replies, which ignore the window */

void console_break(console *client, admin_close code)
{
    if (!client->broken)
        client->close_code = code;
    client->broken = true;
}

void console_send(console *to, const pt_writer *frame)
{
    if (to->broken)
        return;
    if (to->write) {
        to->sent_bytes += frame->size;
        to->write(to->user, frame->data, frame->size);
        return;
    }
    if (noise_established(&to->secure.session))
        to->sent_bytes += frame->size;
    if (link_backlog(to->secure.conn) > MAX_BACKLOG || !noise_conn_send(&to->secure, frame))
        console_break(to, CLOSE_TIMEOUT);
}

/* The backlog counts too, because a console can acknowledge bytes that it has not had. */
uint64_t console_in_flight(const console *to)
{
    if (to->write)
        return 0;
    return MAX(to->sent_bytes - to->acknowledged_bytes, link_backlog(to->secure.conn));
}

void consoles_refresh_now(pt_agent *agent)
{
    for (size_t i = 0; i < agent->console_count; i++) {
        console *to = agent->consoles[i];
        to->next_status_ms = 0;
        to->cursors[TABLE_PEERS].next_pass_ms = to->cursors[TABLE_RECORDS].next_pass_ms = 0;
    }
}
