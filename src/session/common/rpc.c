#include "session/common/rpc.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "session/common/exchange_protocol.h"

enum {
    DEFAULT_TIMEOUT_MS = 5000,
    ASKING_BACKLOG = 4 * PT_MAX_PAYLOAD,
    ANSWERING_BACKLOG = 1 << 20 /* an asker that reads nothing gets no more answers than this */
};

/* A request that waits for its answer, on either side. */
typedef struct open_request {
    id_entry entry;
    pt_query query;       /* with no payload */
    uint64_t deadline_ms; /* 0 until the next update, since the game may have been away long */
} open_request;

static const pt_method *find_method(const rpc_desk *desk, uint64_t id)
{
    for (size_t i = 0; i < desk->method_count; i++)
        if (desk->methods[i].id == id)
            return &desk->methods[i];
    return NULL;
}

bool rpc_add_method(rpc_desk *desk, const pt_method *method, pt_error *error)
{
    if (find_method(desk, method->id))
        return fail(error, "method %u is already registered", method->id);
    if (method->direction < PT_TO_SESSION || method->direction > PT_EITHER_WAY)
        return fail(error, "method %u needs a direction", method->id);
    pt_method *methods = array_grow(desk->methods, desk->method_count, sizeof *methods);
    if (!methods)
        return fail_memory(error);
    desk->methods = methods;
    methods[desk->method_count++] = *method;
    return true;
}

void rpc_desk_release(rpc_desk *desk)
{
    poll_arena_recall(&desk->lent);
    free(desk->methods);
}

static open_request *add_open(id_map *map, pt_id id, pt_query query)
{
    open_request *added = malloc(sizeof *added);
    if (added)
        *added = (open_request){.entry.id = id, .query = query};
    if (added && id_map_add(map, &added->entry))
        return added;
    free(added);
    return NULL;
}

static void remove_open(id_map *map, open_request *ended)
{
    id_map_remove(map, &ended->entry);
    free(ended);
}

static bool may_ask(const rpc_line *line, const link_conn *conn, const pt_query *query,
                    pt_error *error)
{
    const pt_method *method = find_method(line->desk, query->method);
    if (!method)
        return fail(error, "method %u is not registered", query->method);
    if (method->direction == line->desk->inbound)
        return fail(error, "method %u goes only the other way", query->method);
    if (query->payload.size && !check_not_null(query->payload.data, error))
        return false;
    if (query->payload.size > PT_MAX_PAYLOAD)
        return fail(error, "a payload is at most %d bytes", PT_MAX_PAYLOAD);
    if (!conn)
        return fail(error, "there is no connection to ask over");
    return (id_map_count(&line->asked) < PT_MAX_OPEN_REQUESTS &&
            link_backlog(conn) < ASKING_BACKLOG) ||
           fail(error, "too many requests are waiting; try again later");
}

pt_id rpc_ask(rpc_line *line, link_conn *conn, const pt_query *query, pt_error *error)
{
    if (!may_ask(line, conn, query, error))
        return 0;
    pt_query kept = {query->method,
                     {0},
                     query->timeout_ms ? query->timeout_ms : DEFAULT_TIMEOUT_MS,
                     query->done,
                     query->user};
    open_request *asked = add_open(&line->asked, ++line->desk->last_id, kept);
    outbox box;
    outbox_open(&box, conn, DELIVER_RELIABLE);
    draft out = outbox_add(&box, PLAY_QUESTION);
    put_uint(out, ASK_ID, line->desk->last_id);
    put_bytes(out, ASK_PAYLOAD, query->payload.data, query->payload.size);
    put_uint(out, ASK_METHOD, query->method);
    put_uint(out, ASK_TIMEOUT, kept.timeout_ms);
    if (asked && outbox_send(&box)) {
        line->sent++;
        return asked->entry.id;
    }
    if (asked)
        remove_open(&line->asked, asked);
    error_set(error, "the link could take no more");
    return 0;
}

static bool send_answer(rpc_line *line, link_conn *conn, pt_id id, pt_bytes payload,
                        const char *why)
{
    char clean[PT_MAX_TEXT + 1];
    outbox box;
    outbox_open(&box, conn, DELIVER_RELIABLE);
    draft out = outbox_add(&box, PLAY_ANSWER);
    text_copy(clean, sizeof clean, why);
    put_uint(out, ASK_ID, id);
    put_bytes(out, ASK_PAYLOAD, payload.data, payload.size);
    put_text(out, ASK_ERROR, why ? clean : NULL);
    bool sent = link_backlog(conn) < ANSWERING_BACKLOG && outbox_send(&box);
    line->failed += why || !sent;
    return sent;
}

bool rpc_answer(rpc_line *line, link_conn *conn, pt_id id, pt_bytes payload, const char *why)
{
    open_request *owed = id_map_find(&line->owed, id);
    if (payload.size && !payload.data)
        return false;
    if (!owed || !conn || payload.size > PT_MAX_PAYLOAD || link_backlog(conn) >= ANSWERING_BACKLOG)
        return false;
    remove_open(&line->owed, owed);
    return send_answer(line, conn, id, payload, why);
}

static pt_bytes borrow_payload(rpc_line *line, message *in)
{
    pt_reader *reader = get_key(in, ASK_PAYLOAD);
    size_t size = 0;
    const uint8_t *data = reader ? pt_read_bytes(reader, &size) : NULL;
    in->failed |= size > PT_MAX_PAYLOAD;
    return poll_arena_lend(&line->desk->lent, data, size);
}

static void take_question(rpc_line *line, link_conn *conn, message *in)
{
    const pt_method *method = find_method(line->desk, get_uint(in, ASK_METHOD));
    uint64_t timeout_ms = get_uint(in, ASK_TIMEOUT);
    pt_question asked = {get_uint(in, ASK_ID), line->peer, method ? method->id : 0,
                         borrow_payload(line, in)};
    in->failed |= !asked.id || id_map_find(&line->owed, asked.id) || timeout_ms > UINT32_MAX;
    if (!message_ok(in))
        return;
    line->received++;
    if (!method || !method->handle || !(method->direction & line->desk->inbound))
        send_answer(line, conn, asked.id, (pt_bytes){0}, "there is no such method on that side");
    else if (id_map_count(&line->owed) >= PT_MAX_OPEN_REQUESTS || !asked.payload.data ||
             !add_open(&line->owed, asked.id, (pt_query){.timeout_ms = (uint32_t)timeout_ms}))
        send_answer(line, conn, asked.id, (pt_bytes){0}, "too many requests are waiting");
    else
        method->handle(method->user, &asked);
}

/* It is forgotten before the game hears, which is what makes it once. */
static void complete(rpc_line *line, open_request *asked, pt_completion result)
{
    pt_query query = asked->query;
    result.id = asked->entry.id;
    result.peer = line->peer;
    remove_open(&line->asked, asked);
    line->failed += result.ending != PT_REPLIED;
    if (query.done)
        query.done(query.user, &result);
}

static void take_answer(rpc_line *line, message *in)
{
    char why[PT_MAX_TEXT + 1];
    open_request *asked = id_map_find(&line->asked, get_uint(in, ASK_ID));
    pt_bytes payload = borrow_payload(line, in);
    get_text(in, ASK_ERROR, why, sizeof why);
    const char *error = *why ? poll_arena_lend(&line->desk->lent, why, strlen(why)).data : "";
    if (asked && message_ok(in) && payload.data && error)
        complete(line, asked,
                 (pt_completion){.ending = message_has(in, ASK_ERROR) ? PT_REJECTED : PT_REPLIED,
                                 .payload = payload,
                                 .error = error});
}

void rpc_take(rpc_line *line, link_conn *conn, message *in)
{
    if (in->type == PLAY_QUESTION)
        take_question(line, conn, in);
    else
        take_answer(line, in);
}

static bool is_due(open_request *one, uint64_t now_ms)
{
    if (!one->deadline_ms)
        one->deadline_ms = now_ms + MAX(one->query.timeout_ms, 1);
    return now_ms >= one->deadline_ms;
}

/* A callback can add to `asked`, but only an update takes from it. */
void rpc_update(rpc_line *line, bool connected, uint64_t now_ms)
{
    const pt_completion timed_out = {.ending = PT_TIMED_OUT, .error = "no answer came in time"};
    const pt_completion cut_off = {.ending = PT_DISCONNECTED, .error = "the connection has ended"};
    for (open_request *asked = id_map_first(&line->asked), *next; asked; asked = next) {
        next = id_map_next(asked);
        if (!connected || is_due(asked, now_ms))
            complete(line, asked, connected ? timed_out : cut_off);
    }
    for (open_request *owed = id_map_first(&line->owed), *next; owed; owed = next) {
        next = id_map_next(owed);
        if (!connected || is_due(owed, now_ms)) {
            remove_open(&line->owed, owed);
            line->failed++;
        }
    }
}
