#include "session/server/session.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "session/server/advertise.h"
#include "session/server/core/agent_bridge.h"
#include "session/server/core/events.h"
#include "session/server/core/server_peer.h"
#include "session/server/core/timeouts.h"
#include "session/server/exchange.h"
#include "session/server/join/admission.h"
#include "session/server/join/handshake.h"
#include "session/server/join/logins.h"
#include "session/server/listen.h"
#include "session/server/peer_lifecycle.h"
#include "session/server/receive.h"
#include "session/server/replication/delivery.h"
#include "session/server/replication/parties.h"
#include "session/server/replication/replicas.h"
#include "session/server/replication/resync.h"
#include "session/server/replication/rooms.h"
#include "session/server/replication/saved_records.h"
#include "session/server/replication/server_record.h"
#include "session/server/replication/sync.h"
#include "session/server/send_schedule.h"

enum { MEASURE_EVERY_MS = 1000, ADMISSION_TIMEOUT_MS = 10000 };

pt_session_config pt_session_defaults(void)
{
    return (pt_session_config){.address = LISTEN_DEFAULT_ADDRESS,
                               .max_peers = 3,
                               .heartbeat_timeout_ms = 5000,
                               .pending_timeout_ms = 2000,
                               .admission_timeout_ms = ADMISSION_TIMEOUT_MS};
}

static bool copy_id(char out[PLAY_MAX_ID + 1], const char *id, const char *what, pt_error *error)
{
    if (id && *id && !pt_session_check_id(id, error))
        return fail_in(error, "%s: ", what);
    text_copy(out, PLAY_MAX_ID + 1, id);
    return true;
}

static bool copy_join_rules(pt_session *session, const pt_session_config *config, pt_error *error)
{
    if (sodium_init() < 0)
        return fail(error, "libsodium could not start");
    if (config->host_token && strlen(config->host_token) > PT_MAX_TEXT)
        return fail(error, "the host token is longer than %d bytes", PT_MAX_TEXT);
    admission_set_host_token(session, config->host_token);
    if (!labels_copy(&session->labels, &config->labels, error) ||
        !mods_parse(&session->mods, config->mods, error) ||
        !copy_id(session->map, config->map, "map", error) ||
        !copy_id(session->gamemode, config->gamemode, "gamemode", error) ||
        !handshake_load_key(session, config->state_dir, error))
        return false;
    return logins_open(session, config, error);
}

static bool configure(pt_session *session, const pt_session_config *config, pt_error *error)
{
    if (!config->schema)
        return fail(error, "a session needs a schema");
    if (config->max_peers < 1 || config->max_peers > PT_MAX_PLAYERS)
        return fail(error, "max_peers must be 1 to %d, not %u", PT_MAX_PLAYERS, config->max_peers);
    if (!config->heartbeat_timeout_ms || !config->pending_timeout_ms)
        return fail(error, "a session's timeouts must be more than 0");
    if (!copy_join_rules(session, config, error))
        return false;
    session->schema = config->schema;
    session->max_peers = config->max_peers;
    session->heartbeat_timeout_ms = config->heartbeat_timeout_ms;
    session->pending_timeout_ms = config->pending_timeout_ms;
    session->admission_timeout_ms =
        config->admission_timeout_ms ? config->admission_timeout_ms : ADMISSION_TIMEOUT_MS;
    session->auto_resync = config->auto_resync;
    session->handlers = config->handlers;
    session->user = config->user;
    session->slots = calloc(config->max_peers, sizeof(server_peer *));
    if (!session->slots || !parties_open(session, config) || !rooms_init(session))
        return fail_memory(error);
    return true;
}

pt_session *session_with_transport(transport *listener, const pt_session_config *config,
                                   pt_error *error)
{
    pt_session *session = calloc(1, sizeof *session);
    if (!session) {
        transport_destroy(listener);
        error_set(error, "out of memory");
        return NULL;
    }
    session->listener = listener;
    if (configure(session, config, error))
        return session;
    pt_session_destroy(session);
    return NULL;
}

pt_session *pt_session_create(const pt_session_config *config, pt_error *error)
{
    if (!check_not_null(config, error))
        return NULL;
    transport *listener = listen_open(config, error);
    return listener ? session_with_transport(listener, config, error) : NULL;
}

static void on_abandoned(void *user, const char *text, const char *address)
{
    pt_pair detail = {.name = "address", .value = pt_text(address)};
    events_emit_with(user, "half-open", NULL, text, &detail, 1);
}

void pt_session_receive(pt_session *session, uint64_t now_ms)
{
    if (!session)
        return;
    const link_handlers handlers = {.opened = peer_lifecycle_on_opened,
                                    .received = receive_packet,
                                    .closed = peer_lifecycle_on_closed,
                                    .abandoned = on_abandoned,
                                    .pending_timeout_ms = session->pending_timeout_ms,
                                    .spares_descriptors = true};
    bool held = peer_lifecycle_hold(session);
    timeouts_set_clock(session, now_ms);
    exchange_begin_poll(session);
    advertise_poll(session);
    if (session->local)
        transport_poll(session->local, now_ms, &handlers, session);
    if (session->listener)
        transport_poll(session->listener, now_ms, &handlers, session);
    peer_lifecycle_release(session, held);
    held = peer_lifecycle_hold(session);
    logins_poll(session);
    peer_lifecycle_release(session, held);
}

static void measure(pt_session *session, server_peer *peer)
{
    pt_link link = link_figures(peer->conn);
    peer->measured_ms = session->measured_ms;
    if (link.rtt_ms >= 0)
        peer->resend_ms = (uint64_t)(link.rtt_ms + 4 * MAX(link.jitter_ms, 0)) + 50;
    if (!session->agent)
        return;
    exchange_publish_stats(session, peer);
    agent_bridge_link(session, peer, &link);
    resync_report_progress(session, peer);
}

static void check_deadlines(pt_session *session, server_peer *peer)
{
    timeouts_check(session, peer);
    if (peer->conn)
        sync_update(session, peer);
}

static void serve(pt_session *session, server_peer *peer)
{
    if (id_map_next(peer))
        replicas_prefetch(id_map_next(peer));
    delivery_update(session, peer);
    if (peer->conn && peer->measured_ms != session->measured_ms)
        measure(session, peer);
}

void pt_session_update(pt_session *session, uint64_t now_ms)
{
    if (!session)
        return;
    pt_session_receive(session, now_ms);
    send_schedule_begin(session);
    bool held = peer_lifecycle_hold(session);
    send_schedule_visit(session, check_deadlines);
    timeouts_evict_idle(session);
    peer_lifecycle_release(session, held);
    held = peer_lifecycle_hold(session);
    exchange_update(session);
    peer_lifecycle_release(session, held);
    parties_merge_if_due(session);
    server_record_commit_all(session);
    if (now_ms - session->measured_ms >= MEASURE_EVERY_MS)
        session->measured_ms = now_ms;
    held = peer_lifecycle_hold(session);
    session->schedule.first = send_schedule_visit(session, serve);
    peer_lifecycle_release(session, held);
    if (session->listener)
        transport_flush(session->listener);
}

void pt_session_stop(pt_session *session)
{
    if (!session)
        return;
    session->stopping = true;
    agent_bridge_status(session);
    server_peer_drop_all(session, PT_REASON_STOPPING);
    peer_lifecycle_sweep(session);
}

bool pt_session_closing(const pt_session *session)
{
    return session && session->listener && transport_closing(session->listener);
}

void session_shut_down(pt_session *session)
{
    pt_session_stop(session);
    exchange_close(session);
    advertise_close(session);
    while (id_map_first(&session->records))
        server_record_remove(session, id_map_first(&session->records));
    saved_records_discard(session, false);
    logins_close(session);
    session->agent = NULL;
    session->handlers = (pt_session_handlers){0};
}

void pt_session_destroy(pt_session *session)
{
    if (!session)
        return;
    session_shut_down(session);
    events_release(session);
    transport_destroy(session->local);
    transport_destroy(session->listener);
    values_release(session->settings, PT_MAX_SETTINGS);
    values_release(session->pending, PT_MAX_SETTINGS);
    sodium_memzero(&session->key, sizeof session->key);
    free(session->parties.records);
    free(session->slots);
    free(session);
}
