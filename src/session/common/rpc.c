#include "session/common/rpc.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "base/text.h"
#include "base/util.h"
#include "session/common/outbox.h"
#include "session/common/protocol.h"

enum {
    DEFAULT_TIMEOUT_MS = 5000,
    MAX_REQUEST_BACKLOG = 4 * PT_MAX_PAYLOAD,
    MAX_ANSWER_BACKLOG = 1 << 20 /* bounds the answers queued for a side that reads none */
};

/* A request that waits for its answer, on either side. */
typedef struct open_request {
    id_entry entry;
    pt_query query; /* of an outgoing one; its payload is no longer valid */
    uint32_t timeout_ms;
    uint64_t deadline_ms; /* set by the next update, since the last one may be long past */
} open_request;

typedef struct payload_copy {
    struct payload_copy *next;
    max_align_t data[];
} payload_copy;

static const pt_method *find_method(const rpc_registry *registry, uint64_t id)
{
    for (size_t i = 0; i < registry->method_count; i++)
        if (registry->methods[i].id == id)
            return &registry->methods[i];
    return NULL;
}

bool rpc_add_method(rpc_registry *registry, const pt_method *method, pt_error *error)
{
    if (find_method(registry, method->id))
        return fail(error, "method %u is already registered", method->id);
    if (method->direction < PT_TO_SESSION || method->direction > PT_EITHER_WAY)
        return fail(error, "method %u needs a direction", method->id);
    pt_method *methods = array_grow(registry->methods, registry->method_count, sizeof *methods);
    if (!methods)
        return fail_memory(error);
    registry->methods = methods;
    methods[registry->method_count++] = *method;
    return true;
}

pt_bytes rpc_copy_payload(rpc_registry *registry, const void *data, size_t size)
{
    payload_copy *added = malloc(sizeof *added + size + 1);
    if (!added)
        return (pt_bytes){0};
    LL_PREPEND(registry->payloads, added);
    if (size)
        memcpy(added->data, data, size);
    ((char *)added->data)[size] = '\0';
    return (pt_bytes){.data = added->data, .size = size};
}

void rpc_free_payloads(rpc_registry *registry)
{
    for (payload_copy *next; registry->payloads; registry->payloads = next) {
        next = registry->payloads->next;
        free(registry->payloads);
    }
}

void rpc_registry_release(rpc_registry *registry)
{
    rpc_free_payloads(registry);
    free(registry->methods);
}

static open_request *add_open(id_map *map, pt_id id, uint32_t timeout_ms)
{
    open_request *added = id_map_create(map, id, sizeof *added);
    if (added)
        added->timeout_ms = timeout_ms;
    return added;
}

static void remove_open(id_map *map, open_request *ended)
{
    id_map_remove(map, &ended->entry);
    free(ended);
}

static bool check_request(const rpc_calls *calls, const link_conn *conn, const pt_query *query,
                          pt_error *error)
{
    const pt_method *method = find_method(calls->registry, query->method);
    if (!method)
        return fail(error, "method %u is not registered", query->method);
    if (method->direction == calls->registry->inbound)
        return fail(error, "method %u goes only the other way", query->method);
    if (query->payload.size && !check_not_null(query->payload.data, error))
        return false;
    if (query->payload.size > PT_MAX_PAYLOAD)
        return fail(error, "a payload is at most %d bytes", PT_MAX_PAYLOAD);
    if (!conn)
        return fail(error, "there is no connection to send the request on");
    if (id_map_count(&calls->outgoing) >= PT_MAX_OPEN_REQUESTS ||
        link_backlog(conn) >= MAX_REQUEST_BACKLOG)
        return fail(error, "too many requests are waiting; try again later");
    return true;
}

pt_id rpc_send_request(rpc_calls *calls, link_conn *conn, const pt_query *query, pt_error *error)
{
    if (!check_request(calls, conn, query, error))
        return 0;
    pt_id id = ++calls->registry->last_id;
    uint32_t timeout_ms = query->timeout_ms ? query->timeout_ms : DEFAULT_TIMEOUT_MS;
    open_request *asked = add_open(&calls->outgoing, id, timeout_ms);
    outbox box;
    draft out = outbox_begin(&box, conn, PLAY_QUESTION);
    box.counter = calls->counter;
    put_uint(out, RPC_KEY_ID, id);
    put_bytes(out, RPC_KEY_PAYLOAD, query->payload.data, query->payload.size);
    put_uint(out, RPC_KEY_METHOD, query->method);
    put_uint(out, RPC_KEY_TIMEOUT, timeout_ms);
    if (asked && outbox_send(&box)) {
        asked->query = *query;
        calls->sent++;
        return id;
    }
    if (asked)
        remove_open(&calls->outgoing, asked);
    error_set(error, OUTBOX_SEND_FAILED);
    return 0;
}

static bool write_answer(rpc_calls *calls, link_conn *conn, pt_id id, pt_bytes payload,
                         const char *why)
{
    char clean[PT_MAX_TEXT + 1];
    outbox box;
    draft out = outbox_begin(&box, conn, PLAY_ANSWER);
    box.counter = calls->counter;
    text_copy(clean, sizeof clean, why);
    put_uint(out, RPC_KEY_ID, id);
    put_bytes(out, RPC_KEY_PAYLOAD, payload.data, payload.size);
    put_text(out, RPC_KEY_ERROR, why ? clean : NULL);
    bool sent = link_backlog(conn) < MAX_ANSWER_BACKLOG && outbox_send(&box);
    calls->failed += why || !sent;
    return sent;
}

bool rpc_send_answer(rpc_calls *calls, link_conn *conn, pt_id id, pt_bytes payload, const char *why)
{
    open_request *incoming = id_map_find(&calls->incoming, id);
    if ((payload.size && !payload.data) || !incoming || !conn || payload.size > PT_MAX_PAYLOAD ||
        link_backlog(conn) >= MAX_ANSWER_BACKLOG)
        return false;
    remove_open(&calls->incoming, incoming);
    return write_answer(calls, conn, id, payload, why);
}

static pt_bytes read_payload(rpc_calls *calls, message *in)
{
    pt_reader *reader = get_key(in, RPC_KEY_PAYLOAD);
    size_t size = 0;
    const uint8_t *data = reader ? pt_read_bytes(reader, &size) : NULL;
    in->failed |= size > PT_MAX_PAYLOAD;
    return rpc_copy_payload(calls->registry, data, size);
}

void rpc_on_question(rpc_calls *calls, link_conn *conn, message *in)
{
    const pt_method *method = find_method(calls->registry, get_uint(in, RPC_KEY_METHOD));
    uint64_t timeout_ms = get_uint(in, RPC_KEY_TIMEOUT);
    pt_question asked = {.id = get_uint(in, RPC_KEY_ID),
                         .peer = calls->peer,
                         .method = method ? method->id : 0,
                         .payload = read_payload(calls, in)};
    in->failed |= !asked.id || id_map_find(&calls->incoming, asked.id) || timeout_ms > UINT32_MAX;
    if (!message_ok(in))
        return;
    calls->received++;
    if (!method || !method->handle || !(method->direction & calls->registry->inbound))
        write_answer(calls, conn, asked.id, (pt_bytes){0}, "there is no such method on that side");
    else if (id_map_count(&calls->incoming) >= PT_MAX_OPEN_REQUESTS || !asked.payload.data ||
             !add_open(&calls->incoming, asked.id, (uint32_t)timeout_ms))
        write_answer(calls, conn, asked.id, (pt_bytes){0}, "too many requests are waiting");
    else
        method->handle(method->user, &asked);
}

/* The request is removed before the callback runs, so that it completes only once. */
static void complete(rpc_calls *calls, open_request *asked, pt_completion result)
{
    pt_query query = asked->query;
    result.id = asked->entry.id;
    result.peer = calls->peer;
    remove_open(&calls->outgoing, asked);
    calls->failed += result.ending != PT_REPLIED;
    if (query.done)
        query.done(query.user, &result);
}

void rpc_on_answer(rpc_calls *calls, message *in)
{
    char why[PT_MAX_TEXT + 1];
    open_request *asked = id_map_find(&calls->outgoing, get_uint(in, RPC_KEY_ID));
    pt_bytes payload = read_payload(calls, in);
    get_text(in, RPC_KEY_ERROR, why, sizeof why);
    const char *error = *why ? rpc_copy_payload(calls->registry, why, strlen(why)).data : "";
    pt_ending ending = message_has(in, RPC_KEY_ERROR) ? PT_REJECTED : PT_REPLIED;
    if (asked && message_ok(in) && payload.data && error)
        complete(calls, asked,
                 (pt_completion){.ending = ending, .payload = payload, .error = error});
}

static bool is_due(open_request *one, uint64_t now_ms)
{
    if (!one->deadline_ms)
        one->deadline_ms = now_ms + MAX(one->timeout_ms, 1);
    return now_ms >= one->deadline_ms;
}

/* A callback can add to `outgoing`, but only an update removes from it. */
void rpc_update(rpc_calls *calls, bool connected, uint64_t now_ms)
{
    const pt_completion timed_out = {.ending = PT_TIMED_OUT, .error = "no answer came in time"};
    const pt_completion disconnected = {.ending = PT_DISCONNECTED,
                                        .error = "the connection has ended"};
    for (open_request *asked = id_map_first(&calls->outgoing), *next; asked; asked = next) {
        next = id_map_next(asked);
        if (!connected || is_due(asked, now_ms))
            complete(calls, asked, connected ? timed_out : disconnected);
    }
    for (open_request *asked = id_map_first(&calls->incoming), *next; asked; asked = next) {
        next = id_map_next(asked);
        if (!connected || is_due(asked, now_ms)) {
            remove_open(&calls->incoming, asked);
            calls->failed++;
        }
    }
}
