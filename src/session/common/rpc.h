/* Requests and their answers over one connection, for both the server and the player. */
#ifndef SESSION_COMMON_RPC_H
#define SESSION_COMMON_RPC_H

#include "base/idmap.h"
#include "net/transport.h"
#include "peertop/exchange.h"
#include "session/common/message_count.h"
#include "wire/message.h"

#define RPC_SETUP_TOO_LATE "register methods and streams, and set the pace, before the first update"

/* What one side shares among its connections. To initialise, zero it and set `inbound`. */
typedef struct rpc_registry {
    pt_direction inbound;
    pt_method *methods;
    size_t method_count;
    struct payload_copy *payloads;
    pt_id last_id;
} rpc_registry;

/* One connection's open requests. To initialise, zero it and set `registry` and `peer`. */
typedef struct rpc_calls {
    rpc_registry *registry;
    pt_id peer;
    message_counter *counter; /* may be NULL */
    id_map outgoing, incoming;
    uint64_t sent, received, failed; /* counts of requests; `failed` is for both directions */
} rpc_calls;

bool rpc_add_method(rpc_registry *registry, const pt_method *method, pt_error *error);
/* Makes a copy for the game, which lasts until rpc_free_payloads() at the start of the next poll.
 * It is aligned for any type, and has a NUL after it. Its data is NULL if memory runs out. */
pt_bytes rpc_copy_payload(rpc_registry *registry, const void *data, size_t size);
void rpc_free_payloads(rpc_registry *registry);
void rpc_registry_release(rpc_registry *registry);

/* In these, `conn` is NULL once the connection has closed. */
pt_id rpc_send_request(rpc_calls *calls, link_conn *conn, const pt_query *query, pt_error *error);
/* `why` is NULL for a reply, or else the reason for a rejection. */
bool rpc_send_answer(rpc_calls *calls, link_conn *conn, pt_id id, pt_bytes payload,
                     const char *why);
void rpc_on_question(rpc_calls *calls, link_conn *conn, message *in);
void rpc_on_answer(rpc_calls *calls, message *in);
/* Ends the requests that have timed out, or all of them if not `connected`. */
void rpc_update(rpc_calls *calls, bool connected, uint64_t now_ms);

#endif
