/* The admin links: opening and closing them, and what consoles send. */
#include <stdlib.h>
#include <string.h>

#include "agent/core/state.h"
#include "base/util.h"

enum {
    HANDSHAKE_MS = 10000,
    MAX_BACKLOG = 1 << 20 /* answers are sent past the window, but not without end */
};

void console_break(console *link, admin_close code)
{
    if (!link->broken)
        link->close_code = code;
    link->broken = true;
}

void console_send(console *to, const pt_writer *frame)
{
    if (to->broken)
        return;
    if (noise_established(&to->link.session))
        to->sent_bytes += frame->size;
    if (link_backlog(to->link.conn) > MAX_BACKLOG || !noise_conn_send(&to->link, frame))
        console_break(to, CLOSE_TIMEOUT);
}

static void forget(pt_agent *agent, size_t index)
{
    console *link = agent->consoles[index];
    if (link->bit)
        log_line(&agent->log, PT_LOG_DEBUG, "admin %s left", link->admin);
    publish_subscribe(agent, link, 0);
    focus_drop(agent, link);
    noise_wipe(&link->link.session);
    buffer_free(&link->held_refusals);
    free(link);
    agent->console_count--;
    memmove(&agent->consoles[index], &agent->consoles[index + 1],
            (agent->console_count - index) * sizeof(console *));
}

static void close_link(pt_agent *agent, size_t index, admin_close code)
{
    link_close(agent->consoles[index]->link.conn, code);
    forget(agent, index);
}

void consoles_sweep(pt_agent *agent)
{
    for (size_t i = agent->console_count; i-- > 0;) {
        console *link = agent->consoles[i];
        if (!link->bit && agent->now_ms - link->opened_ms > HANDSHAKE_MS)
            console_break(link, CLOSE_TIMEOUT);
        if (link->broken)
            close_link(agent, i, link->close_code);
    }
}

/* The oldest unfinished handshake makes way, so that idle links cannot shut an admin out. */
static void limit_handshakes(pt_agent *agent)
{
    size_t unfinished = 0;
    size_t oldest = 0;
    for (size_t i = agent->console_count; i-- > 0;) {
        if (!agent->consoles[i]->bit) {
            unfinished++;
            oldest = i;
        }
    }
    if (unfinished >= MAX_HANDSHAKES)
        close_link(agent, oldest, CLOSE_BUSY);
}

static void on_opened(void *user, link_conn *conn)
{
    pt_agent *agent = user;
    limit_handshakes(agent);
    console *link = calloc(1, sizeof *link);
    if (!link) {
        link_close(conn, CLOSE_BUSY);
        return;
    }
    link->link.conn = conn;
    link->opened_ms = agent->now_ms;
    link->refresh_ms = ADMIN_HEARTBEAT_MS;
    noise_start(&link->link.session, false, &agent->home.key, ADMIN_PROLOGUE);
    conn->user = link;
    agent->consoles[agent->console_count++] = link;
}

static void on_closed(void *user, link_conn *conn, uint32_t code)
{
    pt_agent *agent = user;
    (void)code;
    for (size_t i = agent->console_count; i-- > 0;)
        if (agent->consoles[i] == conn->user)
            forget(agent, i);
}

static void take_subscription(pt_agent *agent, console *link, message *in)
{
    uint64_t refresh_ms = get_uint(in, SUBSCRIBE_REFRESH);
    link->refresh_ms =
        (uint32_t)MIN(MAX(refresh_ms, ADMIN_FASTEST_REFRESH_MS), ADMIN_SLOWEST_REFRESH_MS);
    publish_subscribe(agent, link, (unsigned)(get_uint(in, SUBSCRIBE_TABLES) & ALL_TABLES));
}

static void take_acknowledgement(console *link, message *in)
{
    uint64_t bytes = get_uint(in, ACK_BYTES);
    if (bytes < link->acknowledged_bytes || bytes > link->sent_bytes)
        console_break(link, CLOSE_PROTOCOL);
    else
        link->acknowledged_bytes = bytes;
}

static void take_message(pt_agent *agent, console *link, message *in)
{
    if (in->type == ADMIN_SUBSCRIBE)
        take_subscription(agent, link, in);
    else if (in->type == ADMIN_ACK)
        take_acknowledgement(link, in);
    else if (in->type == ADMIN_FOCUS)
        focus_take(agent, link, in);
    else if (in->type == ADMIN_RUN)
        dispatch_run(agent, link, in);
    else if (in->type == ADMIN_RECALL)
        call_recall(agent, link, in);
    if (!message_ok(in))
        console_break(link, CLOSE_PROTOCOL);
}

static void on_received(void *user, link_conn *conn, const uint8_t *data, size_t size)
{
    pt_agent *agent = user;
    console *link = conn->user;
    if (link->broken)
        return;
    pt_reader frame = noise_conn_open(&link->link, data, size, agent->incoming);
    if (!link->bit) {
        console_greet(agent, link, &frame);
        return;
    }
    message in;
    while (!link->broken && message_read(&frame, &in))
        take_message(agent, link, &in);
    if (frame.failed)
        console_break(link, CLOSE_PROTOCOL);
}

static void on_abandoned(void *user, const char *text, const char *address)
{
    pt_agent *agent = user;
    log_line(&agent->log, PT_LOG_WARN, "the admin port %s (the last from %s)", text, address);
}

void consoles_poll(pt_agent *agent)
{
    static const link_handlers handlers = {.opened = on_opened,
                                           .received = on_received,
                                           .closed = on_closed,
                                           .abandoned = on_abandoned};
    transport_poll(agent->listener, agent->now_ms, &handlers, agent);
}
