#include "support/memory_net.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "app/xalloc.h"
#include "base/rng.h"
#include "base/text.h"

typedef enum packet_kind { PACKET_OPEN, PACKET_RELIABLE, PACKET_LATEST, PACKET_CLOSE } packet_kind;

/* One end of a connection. It lives as long as the network, so a late packet always has a
 * destination. */
typedef struct conn_end {
    link_conn base;
    struct conn_end *other, *next;
    bool open;
    pt_conditions conditions;
    uint64_t ordered_due_ms; /* when its last reliable packet arrives */
    size_t backlog;
} conn_end;

typedef struct packet {
    struct packet *prev, *next;
    conn_end *to;
    packet_kind kind;
    uint64_t due_ms;
    uint32_t code;
    size_t size;
    uint8_t data[];
} packet;

typedef struct node {
    transport base;
    memory_net *net;
    packet *inbox;
    struct node *next;
} node;

struct memory_net {
    rng random;
    uint64_t now_ms;
    node *listener, *nodes;
    conn_end *ends;
    bool remote;
    char address[ADDRESS_SIZE];
    size_t bytes_sent, worst_backlog;
};

static node *node_of(const conn_end *end)
{
    return (node *)end->base.via;
}

static bool is_lost(memory_net *net, const conn_end *from)
{
    return rng_unit(&net->random) * 100 < from->conditions.loss_pct / 2;
}

static uint64_t travel_ms(memory_net *net, const conn_end *from)
{
    return (from->conditions.latency_ms + rng_below(&net->random, from->conditions.jitter_ms + 1)) /
           2;
}

static void enqueue(conn_end *from, packet_kind kind, const void *data, size_t size, uint32_t code)
{
    memory_net *net = node_of(from)->net;
    if (from->conditions.loss_pct >= 100 || (kind == PACKET_LATEST && is_lost(net, from)))
        return;
    uint64_t due_ms = net->now_ms + travel_ms(net, from);
    if (kind != PACKET_LATEST) {
        while (is_lost(net, from))
            due_ms += from->conditions.latency_ms + 20;
        due_ms = from->ordered_due_ms = MAX(due_ms, from->ordered_due_ms);
    }
    packet *sent = xmalloc(sizeof *sent + size);
    *sent = (packet){.to = from->other, .kind = kind, .due_ms = due_ms, .code = code, .size = size};
    if (size)
        memcpy(sent->data, data, size);
    DL_APPEND(node_of(from->other)->inbox, sent);
}

static void deliver(const packet *arrived, const link_handlers *handlers, void *user)
{
    conn_end *to = arrived->to;
    if (arrived->kind == PACKET_RELIABLE)
        to->other->backlog -= arrived->size;
    if (!to->open)
        return;
    if (arrived->kind == PACKET_OPEN) {
        if (node_of(to) == node_of(to)->net->listener)
            enqueue(to, PACKET_OPEN, NULL, 0, 0);
        handlers->opened(user, &to->base);
    } else if (arrived->kind == PACKET_CLOSE) {
        to->open = false;
        handlers->closed(user, &to->base, arrived->code);
    } else {
        handlers->received(user, &to->base, arrived->data, arrived->size);
    }
}

static void node_poll(transport *base, uint64_t now_ms, const link_handlers *handlers, void *user)
{
    node *self = (node *)base;
    self->net->now_ms = now_ms;
    for (packet *waiting = self->inbox, *next; waiting; waiting = next) {
        next = waiting->next;
        if (waiting->due_ms > now_ms)
            continue;
        DL_DELETE(self->inbox, waiting);
        deliver(waiting, handlers, user);
        free(waiting);
    }
}

static void node_flush(transport *base)
{
    (void)base; /* nothing is buffered */
}

static bool node_closing(const transport *base)
{
    (void)base; /* packets in flight outlive their sender */
    return false;
}

static void end_close(link_conn *conn, uint32_t code)
{
    conn_end *end = (conn_end *)conn;
    if (end->open)
        enqueue(end, PACKET_CLOSE, NULL, 0, code);
    end->open = false;
}

static void node_destroy(transport *base)
{
    for (conn_end *end = ((node *)base)->net->ends; end; end = end->next)
        if (end->base.via == base)
            end_close(&end->base, LINK_LOST);
}

static bool end_send(link_conn *conn, delivery how, const void *data, size_t size)
{
    conn_end *end = (conn_end *)conn;
    memory_net *net = node_of(end)->net;
    bool reliable = how == DELIVER_RELIABLE;
    if (!end->open || size > (reliable ? LINK_MAX_RELIABLE : LINK_MAX_LATEST))
        return false;
    end->backlog += reliable ? size : 0;
    net->bytes_sent += size;
    net->worst_backlog = MAX(net->worst_backlog, end->backlog);
    enqueue(end, reliable ? PACKET_RELIABLE : PACKET_LATEST, data, size, 0);
    if (!reliable && is_lost(net, end)) /* duplicate as often as we drop */
        enqueue(end, PACKET_LATEST, data, size, 0);
    return true;
}

static size_t end_backlog(const link_conn *conn)
{
    return ((const conn_end *)conn)->backlog;
}

static pt_link end_figures(const link_conn *conn)
{
    (void)conn;
    return pt_link_unknown();
}

static bool end_simulate(link_conn *conn, const pt_conditions *conditions)
{
    conn_end *end = (conn_end *)conn;
    end->conditions = end->other->conditions = *conditions;
    return true;
}

static const transport_ops ops = {.name = "memory",
                                  .poll = node_poll,
                                  .flush = node_flush,
                                  .closing = node_closing,
                                  .destroy = node_destroy,
                                  .send = end_send,
                                  .close = end_close,
                                  .backlog = end_backlog,
                                  .figures = end_figures,
                                  .simulate = end_simulate};

static node *add_node(memory_net *net)
{
    node *added = xmalloc(sizeof *added);
    *added = (node){.base = {.ops = &ops, .source.socket = -1, .address = "memory"}, .net = net};
    LL_PREPEND(net->nodes, added);
    return added;
}

static conn_end *add_end(memory_net *net, node *at)
{
    conn_end *added = xmalloc(sizeof *added);
    *added = (conn_end){.base = {.via = &at->base, .address = "memory", .loopback = !net->remote},
                        .open = true};
    LL_PREPEND(net->ends, added);
    return added;
}

transport *memory_listen(memory_net *net)
{
    net->listener = add_node(net);
    return &net->listener->base;
}

link_conn *memory_dial(memory_net *net)
{
    conn_end *near = add_end(net, add_node(net));
    near->other = add_end(net, net->listener);
    near->other->other = near;
    if (*net->address)
        text_copy(near->other->base.address, ADDRESS_SIZE, net->address);
    enqueue(near, PACKET_OPEN, NULL, 0, 0);
    return &near->base;
}

void memory_net_set_remote(memory_net *net, bool remote)
{
    net->remote = remote;
}

void memory_net_set_address(memory_net *net, const char *address)
{
    net->remote = true;
    text_copy(net->address, sizeof net->address, address);
}

memory_net *memory_net_create(uint64_t seed)
{
    memory_net *net = xcalloc(1, sizeof *net);
    net->random.state = seed;
    return net;
}

static void free_node(node *self)
{
    for (packet *waiting = self->inbox, *next; waiting; waiting = next) {
        next = waiting->next;
        free(waiting);
    }
    free(self);
}

void memory_net_destroy(memory_net *net)
{
    for (node *each = net->nodes, *next; each; each = next) {
        next = each->next;
        free_node(each);
    }
    for (conn_end *each = net->ends, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    free(net);
}

uint64_t memory_net_now_ms(const memory_net *net)
{
    return net->now_ms;
}

size_t memory_net_bytes_sent(const memory_net *net)
{
    return net->bytes_sent;
}

size_t memory_net_worst_backlog(const memory_net *net)
{
    return net->worst_backlog;
}
