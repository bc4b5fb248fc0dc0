#include "wrap/sending.h"

#include <stdlib.h>
#include <utlist.h>

#include "app/xalloc.h"
#include "wrap/kicks.h"
#include "wrap/own_link.h"
#include "wrap/sockets.h"

#define USE_GATEWAY "; \"peertop gateway\" can send it"

enum { SERVER_WAIT_MS = 4000 };

/* A command whose packets wait in the shim's queues. */
typedef struct sent_call {
    pt_id call;
    char *text;
    uint64_t since_ms, failures;
    uint64_t queued[SHIM_MAX_SOCKETS]; /* the position that each queue must be served to */
    struct sent_call *prev, *next;
} sent_call;

static bool can_send(void *user, const tracked_peer *to, pt_error *why)
{
    const wrap *self = user;
    if (!to->id || !to->connection)
        return true;
    const server_socket *socket = socket_of(to);
    unsigned version = socket->shared->enet_version;
    switch (atomic_load(&socket->shared->enet)) {
    case SHIM_ENET_SHARED:
        if (!shim_link_has_room(self->link, socket->position, SHIM_MAX_PACKET))
            return fail(why, "the server has not taken the packets that were sent before");
        return true;
    case SHIM_ENET_UNKNOWN:
        return fail(why, "the server has not read its socket since peertop began; try again");
    case SHIM_ENET_OTHER:
        return fail(why,
                    "wrap can send a packet only through stock ENet %d.%d.%d, and this server has "
                    "%s %u.%u.%u" USE_GATEWAY,
                    ENET_VERSION_MAJOR, ENET_VERSION_MINOR, ENET_VERSION_PATCH,
                    version == ENET_VERSION ? "a fork of" : "version",
                    ENET_VERSION_GET_MAJOR(version), ENET_VERSION_GET_MINOR(version),
                    ENET_VERSION_GET_PATCH(version));
    default:
        return fail(why, "this server's ENet is not a shared library, so wrap cannot send a packet "
                         "without damaging the game's own" USE_GATEWAY);
    }
}

/* A player's channels are known only to the server's ENet, which refuses the others. */
static bool has_channel(void *user, const tracked_peer *to, uint8_t channel)
{
    return to->id || own_link_has_channel(user, channel);
}

static void send_packet(void *user, tracked_peer *to, const layout *message, const buffer *packet)
{
    wrap *self = user;
    connection *conn = to->connection;
    if (!to->id) {
        own_link_send(self, message, packet);
        return;
    }
    const shim_request request = {.action = SHIM_ENET_SEND,
                                  .remote = conn->id.address,
                                  .slot = conn->id.server_slot,
                                  .channel = message->send_channel,
                                  .packet_flags = send_mode_flags(message->mode),
                                  .size = (uint32_t)packet->size};
    socket_request(socket_of(to), request, packet->data);
    if (message->mode == SEND_RELIABLE)
        connection_await_delivery(conn, message->send_channel, packet->size);
}

static uint64_t count_failures(const wrap *self)
{
    uint64_t failures = 0;
    for (size_t i = 0; i < SHIM_MAX_SOCKETS; i++)
        failures += self->link->memory->sockets[i].failures;
    return failures;
}

static void answer_when_sent(void *user, pt_id call, const char *text)
{
    wrap *self = user;
    sent_call *added = xcalloc(1, sizeof *added);
    *added = (sent_call){.call = call,
                         .text = xformat("%s", text),
                         .since_ms = self->now_ms,
                         .failures = self->failures};
    for (size_t i = 0; i < SHIM_MAX_SOCKETS; i++)
        added->queued[i] = self->link->memory->sockets[i].queued;
    DL_APPEND(self->sent_calls, added);
}

game_sender sending_through(wrap *self)
{
    return (game_sender){.can_send = can_send,
                         .has_channel = has_channel,
                         .send = send_packet,
                         .answer_when_sent = answer_when_sent,
                         .can_disconnect = kicks_possible,
                         .disconnect = kicks_start,
                         .user = self};
}

static bool is_served(const wrap *self, const sent_call *sent)
{
    for (size_t i = 0; i < SHIM_MAX_SOCKETS; i++)
        if (self->link->memory->sockets[i].served < sent->queued[i])
            return false;
    return true;
}

static void remove_call(wrap *self, sent_call *sent)
{
    DL_DELETE(self->sent_calls, sent);
    free(sent->text);
    free(sent);
}

void sending_update(wrap *self)
{
    pt_agent *agent = self->session.game.agent;
    for (sent_call *sent; (sent = self->sent_calls); remove_call(self, sent)) {
        bool served = is_served(self, sent);
        if (served && count_failures(self) == sent->failures)
            pt_agent_answer(agent, sent->call, PT_SENT, "%s", sent->text);
        else if (served)
            pt_agent_answer(agent, sent->call, PT_UNCONFIRMED,
                            "the server did not send all of it: a player has just left, or lacks "
                            "the packet's channel");
        else if (self->now_ms >= sent->since_ms + SERVER_WAIT_MS)
            pt_agent_answer(
                agent, sent->call, PT_UNCONFIRMED,
                "the server is not reading its socket; it will send the packets when it does");
        else
            break;
    }
    self->failures = count_failures(self);
}

void sending_close(wrap *self)
{
    while (self->sent_calls)
        remove_call(self, self->sent_calls);
}
