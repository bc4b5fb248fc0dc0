#include "tunnel/incoming.h"

#include <errno.h>
#include <glib-unix.h>
#include <utlist.h>

#include "app/xalloc.h"
#include "os/socket.h"
#include "os/sockets/sockaddr.h"
#include "os/udp_socket.h"
#include "storage/json_file.h"
#include "tunnel/call.h"
#include "tunnel/events.h"
#include "tunnel/webrtc/bridge.h"

enum { GOODBYE_MS = 500 };

typedef struct incoming {
    struct incoming *prev, *next;
    incoming_calls *owner;
    call call;
    session_call known;        /* what the session is told */
    char target[ADDRESS_SIZE]; /* the session's port */
    bool open, acknowledged;
    int socket;
    guint watch;
    webrtc_bridge *bridge;
    buffer first;         /* the latest datagram from before the acknowledgement */
    uint64_t heard_at_ms; /* from the session, so that junk cannot keep a call open */
    uint64_t ends_at_ms;  /* 0 unless the session has stopped */
} incoming;

static void forward_to_caller(incoming *self, int most)
{
    uint8_t data[LINK_MAX_DATAGRAM];
    for (int i = 0; i < most; i++) {
        ssize_t size = recv(self->socket, data, sizeof data, MSG_TRUNC);
        if (size < 0)
            return;
        self->heard_at_ms = pt_now_ms();
        if (size <= LINK_MAX_DATAGRAM)
            ice_link_send(self->call.link, data, (size_t)size);
    }
}

/* `lost` tells the session that a WebRTC peer's connection failed. */
static void finish(incoming *self, bool lost, const char *why)
{
    if (self->open)
        report_log(PT_LOG_DEBUG, "the call from %s has ended: %s", self->known.origin, why);
    if (self->watch)
        forward_to_caller(self, FORWARD_AT_CLOSE);
    g_clear_handle_id(&self->watch, g_source_remove);
    webrtc_bridge_close(self->bridge, lost);
    session_link_remove_call(self->owner->session, self->known.id);
    socket_close(self->socket);
    call_close(&self->call);
    buffer_free(&self->first);
    DL_DELETE(self->owner->list, self);
    free(self);
}

static void refuse(incoming *self, tunnel_stage stage, const char *why)
{
    call_send_end(&self->call, stage, why);
    finish(self, true, why);
}

static gboolean on_readable(int socket, GIOCondition ready, void *user)
{
    (void)socket, (void)ready;
    forward_to_caller(user, FORWARD_BATCH);
    return G_SOURCE_CONTINUE;
}

static void on_datagram(void *user, const uint8_t *data, size_t size)
{
    incoming *self = user;
    if (self->ends_at_ms)
        return;
    if (self->bridge) {
        webrtc_bridge_receive(self->bridge, data, size);
    } else if (self->acknowledged) {
        send(self->socket, data, size, 0);
    } else {
        buffer_truncate(&self->first, 0);
        buffer_append(&self->first, data, size);
    }
}

static void on_measured(void *user, const pt_link *figures)
{
    incoming *self = user;
    if (self->acknowledged)
        self->heard_at_ms = pt_now_ms(); /* the bridge ends with its own ENet connection */
    self->known.figures = *figures;
    session_link_set_call(self->owner->session, &self->known);
}

static void on_bridge_ended(void *user)
{
    finish(user, false, "its connection was closed");
}

static bool open_socket(incoming *self, pt_error *error)
{
    ENetAddress target;
    if (!address_resolve(self->target, &target, error))
        return false;
    target = address_from_here(target);
    address_format(&target, self->target);
    socket_address local = origin_local_address(self->known.origin);
    socket_address remote = address_from_enet(&target);
    sockaddr_any native;
    socklen_t size = sockaddr_encode(&remote, &native);
    self->socket = (int)udp_socket_bind(&local, UDP_LARGE_BUFFERS);
    if (self->socket < 0 || connect(self->socket, &native.any, size) != 0)
        return fail(error, "it cannot open a socket to its session: %s", g_strerror(errno));
    socket_address_format(&local, self->known.local);
    return true;
}

static bool introduce(incoming *self, pt_error *error)
{
    webrtc_callbacks on = {.measured = on_measured, .ended = on_bridge_ended, .user = self};
    if (!open_socket(self, error))
        return false;
    if (!session_link_set_call(self->owner->session, &self->known))
        return fail(error, "its session takes no more calls");
    if (self->known.webrtc)
        self->bridge = webrtc_bridge_new(self->call.link, &on, error);
    return self->bridge || !self->known.webrtc;
}

static void on_opened(void *user, const link_path *path)
{
    incoming *self = user;
    pt_error error;
    self->open = true;
    self->known.relayed = path->relayed;
    origin_describe(path->remote_is_origin ? &path->remote : NULL,
                    self->call.channel.noise.remote_key, self->known.origin);
    report_log(PT_LOG_DEBUG, "a call from %s, %s", self->known.origin,
               path->relayed ? "relayed" : "direct");
    if (!introduce(self, &error))
        refuse(self, STAGE_REFUSED, error.text);
}

/* The origin stays, because the session has judged its bans by it. */
static void on_path_changed(void *user, const link_path *path)
{
    incoming *self = user;
    self->known.relayed = path->relayed;
    session_link_set_call(self->owner->session, &self->known);
}

static void on_candidate(void *user, const char *candidate)
{
    incoming *self = user;
    call_send_candidate(&self->call, candidate);
}

static void on_link_ended(void *user, tunnel_stage stage, const char *detail)
{
    incoming *self = user;
    if (self->open)
        finish(self, !ice_link_was_closed(self->call.link), detail);
    else
        refuse(self, stage, detail);
}

void incoming_acknowledge(incoming_calls *calls, uint64_t id)
{
    incoming *self;
    pt_error error;
    DL_SEARCH_SCALAR(calls->list, self, known.id, id);
    if (!self || self->acknowledged)
        return;
    self->acknowledged = true;
    if (self->bridge) {
        int socket = self->socket;
        self->socket = -1;
        if (!webrtc_bridge_join(self->bridge, socket, self->target, &error))
            refuse(self, STAGE_SESSION, error.text);
        return;
    }
    self->watch = g_unix_fd_add(self->socket, G_IO_IN, on_readable, self);
    if (self->first.size)
        send(self->socket, self->first.data, self->first.size, 0);
    buffer_free(&self->first);
}

static bool choose_service(incoming *self, const char *service, pt_error *error)
{
    const tunnel_config *config = self->owner->config;
    bool admin = strcmp(service, "admin") == 0;
    self->known.webrtc = strcmp(service, "webrtc") == 0;
    if (!admin && !self->known.webrtc && strcmp(service, "play") != 0)
        return fail(error, "it has no such service");
    if (!admin && !config->players[0])
        return fail(error, "it knows of no port for players, so only admins can call");
    if (self->known.webrtc && !config->webrtc)
        return fail(error, "its game takes no WebRTC peers");
    text_copy(self->target, sizeof self->target, admin ? config->admin : config->players);
    return !admin || tunnel_admin_check(config->admin, error);
}

static bool admit(const incoming *self, pt_error *error)
{
    size_t calls = 0, connecting = 0;
    for (const incoming *other = self->owner->list; other != self; other = other->next) {
        calls++;
        connecting += !other->open;
    }
    const char *why = answerer_admit(&self->owner->answerer, calls, connecting, pt_now_ms());
    return !why || fail(error, "%s", why);
}

static bool start_link(incoming *self, const json_t *offer, pt_error *error)
{
    link_config config = {.raw = self->known.webrtc,
                          .allow_loopback = broker_is_loopback(self->owner->broker),
                          .on = {.candidate = on_candidate,
                                 .opened = on_opened,
                                 .path_changed = on_path_changed,
                                 .received = on_datagram,
                                 .ended = on_link_ended},
                          .user = self};
    turn_servers_for_host(self->owner->turn, &config.servers);
    self->call.link = ice_link_new(&config, error);
    return self->call.link && call_take_description(&self->call, offer, error);
}

static void read_offer(incoming_calls *calls, const signal_message *message)
{
    call call = {.broker = &calls->broker};
    json_t *offer = answerer_read_offer(&calls->answerer, message, pt_now_ms(), &call.channel);
    if (!offer)
        return;
    signal_topic(calls->answerer.identity, call.channel.id, call.topic);
    incoming *self = xmalloc(sizeof *self);
    *self = (incoming){.owner = calls,
                       .call = call,
                       .known.id = ++calls->last_id,
                       .socket = -1,
                       .heard_at_ms = pt_now_ms()};
    noise_wipe(&call.channel.noise);
    DL_APPEND(calls->list, self);
    pt_error error;
    if (!session_link_is_connected(calls->session))
        refuse(self, STAGE_SESSION, "");
    else if (choose_service(self, member_text(offer, "service"), &error) && admit(self, &error) &&
             start_link(self, offer, &error))
        call_send_description(&self->call, "type", "answer");
    else
        refuse(self, STAGE_REFUSED, error.text);
    json_decref(offer);
}

static void read_hello(incoming_calls *calls, const signal_message *message)
{
    signal_channel *channel = answerer_read_hello(&calls->answerer, message, pt_now_ms());
    if (!channel)
        return;
    ice_servers servers;
    signal_message reply;
    char topic[TOPIC_SIZE];
    json_t *body = xcheck(json_object());
    turn_servers_for_caller(calls->turn, &servers);
    ice_servers_write(&servers, body);
    if (channel_write(channel, body, &reply))
        broker_publish(calls->broker, signal_topic(calls->answerer.identity, channel->id, topic),
                       &reply, false);
    json_decref(body);
}

static void read_transport(incoming_calls *calls, const signal_message *message)
{
    for (incoming *self = calls->list; self; self = self->next) {
        json_t *body = call_read(&self->call, message);
        if (!body)
            continue;
        if (call_message_is(body, "end"))
            finish(self, false, "the caller hung up");
        json_decref(body);
        return;
    }
}

void incoming_read(incoming_calls *calls, const signal_message *message)
{
    signal_kind kind = signal_kind_of(message);
    if (kind == SIGNAL_HELLO)
        read_hello(calls, message);
    else if (kind == SIGNAL_OFFER)
        read_offer(calls, message);
    else if (kind == SIGNAL_TRANSPORT)
        read_transport(calls, message);
}

void incoming_close_idle(incoming_calls *calls, uint64_t now_ms)
{
    incoming *self, *next;
    DL_FOREACH_SAFE (calls->list, self, next) {
        if (self->ends_at_ms && now_ms >= self->ends_at_ms)
            finish(self, true, "the session has stopped");
        else if (now_ms > self->heard_at_ms + CALL_IDLE_MS)
            finish(self, true, "the session has sent it nothing for a minute");
    }
}

void incoming_close_all(incoming_calls *calls, bool at_once)
{
    incoming *self, *next;
    DL_FOREACH_SAFE (calls->list, self, next) {
        if (!self->open)
            call_send_end(&self->call, STAGE_SESSION, "it has stopped");
        if (at_once || !self->watch)
            finish(self, true, "the session has stopped");
        else if (!self->ends_at_ms)
            self->ends_at_ms = pt_now_ms() + GOODBYE_MS;
    }
}
