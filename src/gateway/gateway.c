#include "gateway/gateway.h"

#include <stdlib.h>

#include "app/xalloc.h"
#include "game/track/effects.h"
#include "game/track/sampler.h"
#include "gateway/commands.h"
#include "gateway/events.h"
#include "os/error.h"
#include "os/signal.h"

enum { OWN_RETRY_MS = 2000, COUNTERS_MS = 500, SHUTDOWN_MS = 1500, DEFAULT_TIMEOUT_S = 30 };

struct gateway {
    const game_profile *profile;
    game_profile *fallback;
    pt_agent *agent;
    forwarder *network;
    tracker tracker;
    gateway_commands *commands;
    confirmations pending;
    decoder decoder;
    sampler samples;
    buffer trace;
    resolver *upstream;
    size_t buffer_bytes;
    bool stopping;
    recent_refusals refusals;
    uint64_t undecoded;
    uint64_t next_dial_ms, next_counters_ms;
};

static void *on_arrived(void *user, tunnel *opened, ENetPeer *player, uint32_t connect_data)
{
    gateway *self = user;
    const game_profile *profile = self->profile;
    if (self->stopping)
        return NULL;
    if (profile->own_link && connect_data && connect_data == profile->own_connect_data) {
        gateway_event_impostor(&self->tracker, &player->address);
        return NULL;
    }
    pt_id id = pt_agent_add_enet_peer(self->agent, player);
    pt_agent_set_peer_state(self->agent, id, PT_PEER_CONNECTING);
    if (connect_data)
        pt_agent_set_peer_detail(self->agent, id, "connect_data", pt_uint(connect_data));
    tracked_peer *added = id ? tracker_add_peer(&self->tracker, id, opened, connect_data) : NULL;
    pt_error reason;
    if (added)
        address_format(&player->address, added->address);
    if (!added || !pt_agent_is_banned(self->agent, id, &reason))
        return added;
    gateway_commands_refuse_banned(self->commands, added, reason.text);
    return NULL;
}

static void on_established(void *user, void *data)
{
    gateway *self = user;
    tracked_peer *peer = data;
    pt_error error;
    peer->established = true;
    if (peer->id)
        pt_agent_set_peer_state(self->agent, peer->id, PT_PEER_CONNECTED);
    gateway_event_established(&self->tracker, peer);
    if (!peer->id && !gateway_commands_send_hello(self->commands, &error))
        pt_agent_event(self->agent, "upstream", 0, "own_hello was not sent: %s", error.text);
}

static void show_packet(gateway *self, const tracked_peer *source, const packet_in *in,
                        const ENetPacket *packet, decode_result result)
{
    const char *fields = in->trace ? buffer_text(in->trace) : "";
    pt_packet shown = {.peer = source->id,
                       .from_player = in->from == FROM_PLAYER,
                       .channel = (uint8_t)in->channel,
                       .delivery = packet->flags & ENET_PACKET_FLAG_RELIABLE      ? "reliable"
                                   : packet->flags & ENET_PACKET_FLAG_UNSEQUENCED ? "unsequenced"
                                                                                  : "unreliable",
                       .data = in->data,
                       .size = in->size,
                       .kind = result == PACKET_KNOWN ? self->decoder.first->name
                                                      : decode_result_name(result),
                       .decoded = self->profile->packet_count && *fields ? fields + 1 : NULL};
    pt_agent_show_packet(self->agent, &shown);
}

/* Raises a rate-limited event whose text starts with the peer's name. */
PT_PRINTF(4, 5)
static void emit_peer_event(gateway *self, tracked_peer *source, const char *kind,
                            const char *format, ...)
{
    buffer text = {0};
    tracked_peer_append_name(&text, source);
    BUFFER_PRINT_ARGUMENTS(&text, format);
    tracker_event(&self->tracker, source, kind, source->id, buffer_text(&text));
    buffer_free(&text);
}

static bool on_packet(void *user, void *data, bool from_player, uint8_t channel,
                      const ENetPacket *packet)
{
    gateway *self = user;
    tracked_peer *source = data;
    packet_in in = {.data = packet->data,
                    .size = packet->dataLength,
                    .channel = channel,
                    .from = from_player ? FROM_PLAYER : FROM_SERVER,
                    .memory = source->memory,
                    .on_confirmation = confirmations_match,
                    .user = &self->pending};
    source->channel_bytes[MIN(channel, COUNTED_CHANNELS)][from_player] += in.size;
    if (sampler_wants(&self->samples, &in, PACKET_KNOWN, self->tracker.now_ms))
        buffer_truncate(in.trace = &self->trace, 0);
    decode_result result = decode(&self->decoder, &in);
    effects_apply(&self->tracker, source, from_player, &self->decoder);
    confirmations_complete(&self->pending, source, &self->decoder);
    if (in.trace || (result != PACKET_KNOWN && self->profile->packet_count &&
                     sampler_wants(&self->samples, &in, result, self->tracker.now_ms)))
        show_packet(self, source, &in, packet, result);
    if (self->profile->packet_count) {
        source->results[result]++;
        self->undecoded += result == PACKET_UNKNOWN || result == PACKET_BROKEN;
    }
    if (result == PACKET_IMITATION)
        emit_peer_event(self, source, "imitation",
                        " sent %s, which only the gateway may; it was dropped",
                        self->decoder.first->name);
    return result != PACKET_IMITATION;
}

static void on_undeliverable(void *user, void *data, uint8_t channel, size_t granted)
{
    tracked_peer *source = data;
    if (source->undeliverable++ == 0)
        emit_peer_event(
            user, source, "upstream",
            " sends on channel %u, which the server lacks; start the gateway with --channels %zu",
            channel, granted);
}

static void on_oversize(void *user, void *data, bool from_player, size_t size)
{
    gateway *self = user;
    buffer sizes = {0};
    gateway_event_append_oversize(&sizes, size, self->buffer_bytes);
    emit_peer_event(self, data, "oversize", " %s an unreliable packet of %s; it was dropped",
                    from_player ? "sent" : "was sent", buffer_text(&sizes));
    buffer_free(&sizes);
}

static void on_refused(void *user, const ENetAddress *from, tunnel_end why)
{
    gateway *self = user;
    gateway_event_unserved(&self->tracker, &self->refusals, from, why);
}

static void on_server_down(void *user, bool down)
{
    const gateway *self = user;
    resolver_set_down(self->upstream, down);
}

static void on_stalled(void *user, uint64_t stall_ms)
{
    const gateway *self = user;
    pt_agent_event(self->agent, "stall", 0,
                   "the gateway itself stalled for %.1f s, and forwarded nothing in that time",
                   (double)stall_ms / 1000);
}

static void on_abandoned(void *user, const char *text, const char *address)
{
    const gateway *self = user;
    pt_agent_event_with(self->agent, "half-open", 0, text,
                        &(pt_pair){.name = "address", .value = pt_text(address)}, 1);
}

static bool on_listening(void *user, ENetHost *host)
{
    const gateway *self = user;
    return pt_agent_watch_host(self->agent, host);
}

static void on_ended(void *user, void *data, const tunnel_ending *ending)
{
    gateway *self = user;
    tracked_peer *peer = data;
    if (peer->id || peer->established)
        gateway_event_ended(&self->tracker, peer, ending);
    if (!peer->id)
        self->next_dial_ms = self->tracker.now_ms + OWN_RETRY_MS;
    tracker_remove_peer(&self->tracker, peer);
}

/* On some systems the agent's list of sockets changes as consoles connect. */
static bool watch_agent(const gateway *self)
{
    pt_socket sockets[FORWARDER_MAX_OTHERS];
    size_t count = pt_agent_sockets(self->agent, sockets, COUNT(sockets));
    return forwarder_watch(self->network, sockets, count);
}

static bool open_network(gateway *self, const gateway_config *config, pt_error *error)
{
    static const tunnel_handlers handlers = {.arrived = on_arrived,
                                             .established = on_established,
                                             .inspect = on_packet,
                                             .undeliverable = on_undeliverable,
                                             .oversize = on_oversize,
                                             .ended = on_ended,
                                             .refused = on_refused,
                                             .server_down = on_server_down,
                                             .stalled = on_stalled,
                                             .abandoned = on_abandoned,
                                             .listening = on_listening};
    const game_profile *profile = self->profile;
    uint64_t timeout_s = profile->timeout_seconds ? profile->timeout_seconds : DEFAULT_TIMEOUT_S;
    self->network = forwarder_create(
        &(forwarder_config){.listen = config->listen,
                            .players = config->players,
                            .channels = (size_t)profile->channels,
                            .buffer_bytes = config->buffer_bytes,
                            .timeout_ms = timeout_s * 1000,
                            .crc32 = profile->checksum == 1,
                            .filters_players = profile->has_gateway_packets,
                            .unreachable_code = (uint32_t)profile->unreachable_code,
                            .handlers = &handlers,
                            .user = self},
        error);
    if (!self->network)
        return false;
    if (!watch_agent(self))
        return fail(error, "cannot wait on sockets: %s", os_last_error());
    return true;
}

static void warn_of_few_descriptors(const gateway *self, size_t players, const log_sink *log)
{
    size_t limit_needed;
    size_t capacity = forwarder_capacity(self->network, &limit_needed);
    if (capacity == players)
        return;
    log_line(log, PT_LOG_WARN,
             "the limit on open files leaves room for %zu players, not the %zu of --max-peers; "
             "raise it to %zu (ulimit -n, or LimitNOFILE in a systemd unit)",
             capacity, players, limit_needed);
    pt_agent_set_fact(self->agent, "open_files_allow", pt_uint(capacity));
}

static bool open_parts(gateway *self, const gateway_config *config, pt_error *error)
{
    if (!(self->fallback = game_profile_load("generic", error)))
        return false;
    if (!(self->agent = pt_agent_create(&config->admin, error)))
        return false;
    if (!tracker_open(&self->tracker, self->profile, self->agent, error))
        return false;
    self->commands = gateway_commands_open(&self->tracker, &self->pending, self->fallback, error);
    if (!self->commands)
        return false;
    return open_network(self, config, error);
}

gateway *gateway_create(const gateway_config *config, pt_error *error)
{
    char players[ADDRESS_SIZE];
    const log_sink log = {.write = config->admin.log, .user = config->admin.user};
    gateway *self = xcalloc(1, sizeof *self);
    self->profile = config->profile;
    self->upstream = config->upstream;
    self->pending.tracker = &self->tracker;
    self->buffer_bytes = config->buffer_bytes;
    self->decoder = decoder_open(self->profile);
    if (!open_parts(self, config, error)) {
        gateway_destroy(self);
        return NULL;
    }
    pt_agent_set_fact(self->agent, "game", pt_text(self->profile->name));
    ENetAddress bound = forwarder_address(self->network);
    address_format(&bound, players);
    warn_of_few_descriptors(self, config->players, &log);
    self->upstream->network = self->network;
    self->upstream->agent = self->agent;
    self->upstream->log = log;
    resolver_update(self->upstream, pt_now_ms());
    log_line(&log, PT_LOG_INFO, "forwarding to %s: players on %s, admins on %s",
             config->upstream->text, players, pt_agent_address(self->agent));
    return self;
}

static void maintain_own_connection(gateway *self)
{
    uint32_t connect_data = (uint32_t)self->profile->own_connect_data;
    tracker *tracker = &self->tracker;
    if (!self->profile->own_link || self->stopping || tracker->own ||
        tracker->now_ms < self->next_dial_ms)
        return;
    tracked_peer *own = tracker_add_peer(tracker, 0, NULL, connect_data);
    own->tunnel = forwarder_open_own(self->network, connect_data, own);
    self->next_dial_ms = tracker->now_ms + OWN_RETRY_MS;
    if (!own->tunnel)
        tracker_remove_peer(tracker, own);
}

static void run_once(gateway *self)
{
    forwarder_wait(self->network);
    uint64_t now_ms = self->tracker.now_ms = pt_now_ms();
    if (!forwarder_work(self->network, now_ms))
        return;
    resolver_update(self->upstream, now_ms);
    maintain_own_connection(self);
    confirmations_expire(&self->pending);
    if (now_ms >= self->next_counters_ms) {
        tracker_publish_counters(&self->tracker);
        if (self->undecoded)
            pt_agent_set_fact(self->agent, "undecoded", pt_uint(self->undecoded));
        self->next_counters_ms = now_ms + COUNTERS_MS;
    }
    pt_agent_update(self->agent, now_ms);
    watch_agent(self);
    tunnel_flush_all(self->network);
}

void gateway_run(gateway *self)
{
    while (!os_stop_requested())
        run_once(self);
    self->stopping = true;
    pt_agent_set_state(self->agent, "Stopping");
    for (const tracked_peer *peer = self->tracker.peers; peer; peer = peer->next)
        tunnel_close(peer->tunnel, (uint32_t)self->profile->stop_code);
    if (self->tracker.own)
        tunnel_close(self->tracker.own->tunnel, 0);
    tracker_close(&self->tracker);
    uint64_t deadline_ms = pt_now_ms() + SHUTDOWN_MS;
    while (!forwarder_idle(self->network) && pt_now_ms() < deadline_ms)
        run_once(self);
}

void gateway_destroy(gateway *self)
{
    confirmations_close(&self->pending);
    gateway_commands_close(self->commands);
    tracker_close(&self->tracker);
    pt_agent_destroy(self->agent);
    forwarder_destroy(self->network);
    decoder_close(&self->decoder);
    game_profile_free(self->fallback);
    buffer_free(&self->trace);
    free(self);
}
