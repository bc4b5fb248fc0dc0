#include "tunnel/turn/probe.h"

#include <stdio.h>
#include <stun/usages/bind.h>
#include <stun/usages/turn.h>

#include "app/xalloc.h"
#include "os/sockets/sockaddr.h"
#include "os/udp_socket.h"
#include "tunnel/turn/login.h"
#include "tunnel/turn/nice_address.h"

enum { ANSWER_US = 3000000, RESEND_US = 500000, MESSAGE_SIZE = 2048, HEADER_SIZE = 20 };
enum { FORBIDDEN = 403 };

typedef struct probe {
    probe_request request;
    probe_result result;
    probe_done_fn done;
    void *user;
} probe;

/* One socket's requests. coturn ties a socket to the first name that it sees there. */
typedef struct exchange {
    GSocket *socket;
    bool tcp;
    GError *error;
    bool saw_unsigned; /* an answer to the last request was ignored for that reason */
    StunAgent agent;
    StunMessage request, answer;
    uint8_t sent[MESSAGE_SIZE], received[MESSAGE_SIZE];
} exchange;

static bool wait_until(exchange *self, GIOCondition condition, gint64 time_us, GError **error)
{
    return g_socket_condition_timed_wait(self->socket, condition,
                                         MAX(time_us - g_get_monotonic_time(), 0), NULL, error);
}

static bool exchange_open(exchange *self, const socket_address *server, bool tcp)
{
    *self = (exchange){.tcp = tcp};
    stun_agent_init(&self->agent, STUN_ALL_KNOWN_ATTRIBUTES, STUN_COMPATIBILITY_RFC5389,
                    STUN_AGENT_USAGE_LONG_TERM_CREDENTIALS);
    char ip[ADDRESS_SIZE];
    socket_address_format_ip(server, ip);
    g_autoptr(GSocketAddress) address = g_inet_socket_address_new_from_string(ip, server->port);
    self->socket = g_socket_new(g_socket_address_get_family(address),
                                tcp ? G_SOCKET_TYPE_STREAM : G_SOCKET_TYPE_DATAGRAM,
                                G_SOCKET_PROTOCOL_DEFAULT, &self->error);
    if (!self->socket)
        return false;
    g_socket_set_timeout(self->socket, ANSWER_US / G_USEC_PER_SEC);
    return g_socket_connect(self->socket, address, NULL, &self->error);
}

static void exchange_close(exchange *self)
{
    g_clear_object(&self->socket);
    g_clear_error(&self->error);
}

/* Reads one datagram, or one message of a stream. Returns its size, or 0 on failure. */
static size_t receive(exchange *self, gint64 deadline_us)
{
    g_clear_error(&self->error);
    size_t size = 0, wanted = self->tcp ? HEADER_SIZE : MESSAGE_SIZE;
    while (size < wanted && wait_until(self, G_IO_IN, deadline_us, &self->error)) {
        gssize got = g_socket_receive(self->socket, (char *)self->received + size, wanted - size,
                                      NULL, &self->error);
        if (got <= 0)
            return 0;
        size += (size_t)got;
        if (!self->tcp)
            return size;
        if (size == HEADER_SIZE)
            wanted = MIN(size + (size_t)(self->received[2] << 8 | self->received[3]), MESSAGE_SIZE);
    }
    return size == wanted ? size : 0;
}

/* Sends `request`, which has `size` bytes, until there is an `answer`. */
static bool ask(exchange *self, size_t size)
{
    gint64 deadline_us = g_get_monotonic_time() + ANSWER_US;
    g_clear_error(&self->error);
    self->saw_unsigned = false;
    while (size && g_get_monotonic_time() < deadline_us) {
        if (g_socket_send(self->socket, (char *)self->sent, size, NULL, &self->error) < 0)
            return false;
        gint64 resend_us = self->tcp ? deadline_us : g_get_monotonic_time() + RESEND_US;
        while (g_get_monotonic_time() < resend_us && wait_until(self, G_IO_IN, resend_us, NULL)) {
            size_t got = receive(self, deadline_us);
            if (!got)
                return false;
            StunValidationStatus status =
                stun_agent_validate(&self->agent, &self->answer, self->received, got, NULL, NULL);
            if ((status == STUN_VALIDATION_SUCCESS ||
                 status == STUN_VALIDATION_UNKNOWN_ATTRIBUTE) &&
                stun_message_get_class(&self->answer) >= STUN_RESPONSE)
                return true;
            self->saw_unsigned |= status == STUN_VALIDATION_UNAUTHORIZED;
        }
    }
    return false;
}

static socket_address address_in(const StunMessage *message, StunAttribute attribute)
{
    struct sockaddr_storage found;
    socklen_t size = sizeof found;
    if (stun_message_find_xor_addr(message, attribute, &found, &size) !=
        STUN_MESSAGE_RETURN_SUCCESS)
        return (socket_address){0};
    NiceAddress address;
    nice_address_set_from_sockaddr(&address, (struct sockaddr *)&found);
    return address_from_nice(&address);
}

static const char *why_unanswered(const exchange *self)
{
    if (self->saw_unsigned)
        return "its answer is not signed with the login; see that it has use-auth-secret";
    return self->error ? self->error->message : "no answer";
}

/* 0 if the answer has none. */
static int error_code(const exchange *self)
{
    int code;
    return stun_message_find_error(&self->answer, &code) == STUN_MESSAGE_RETURN_SUCCESS ? code : 0;
}

static void set_bad_answer(probe *self, int code)
{
    self->result.state = TURN_UNREACHABLE;
    if (code)
        error_set(&self->result.problem, "%s answered with error %d", self->request.server, code);
    else
        error_set(&self->result.problem, "%s answered with no address", self->request.server);
}

static void set_unreachable(probe *self, const exchange *with)
{
    self->result.state = TURN_UNREACHABLE;
    error_set(&self->result.problem, "%s over %s: %s", self->request.server,
              with->tcp ? "TCP" : "UDP", why_unanswered(with));
}

static void probe_stun(probe *self)
{
    exchange with;
    if (exchange_open(&with, &self->result.server, self->request.tcp) &&
        ask(&with, stun_usage_bind_create(&with.agent, &with.request, with.sent, MESSAGE_SIZE))) {
        self->result.mapped = address_in(&with.answer, STUN_ATTRIBUTE_XOR_MAPPED_ADDRESS);
        if (!self->result.mapped.port)
            set_bad_answer(self, error_code(&with));
    } else {
        set_unreachable(self, &with);
    }
    exchange_close(&with);
}

static size_t write_allocate(exchange *self, StunMessage *challenge, ice_servers *login)
{
    return stun_usage_turn_create(&self->agent, &self->request, self->sent, MESSAGE_SIZE, challenge,
                                  STUN_USAGE_TURN_REQUEST_PORT_NORMAL, -1, -1,
                                  (uint8_t *)login->username, strlen(login->username),
                                  (uint8_t *)login->password, strlen(login->password),
                                  STUN_USAGE_TURN_COMPATIBILITY_RFC5766);
}

/* Turns the request that was last accepted, which has the realm and the nonce, into one that
 * permits `peer` or, with STUN_REFRESH and no peer, releases the allocation. False if there is no
 * answer. */
static bool ask_as_before(exchange *self, ice_servers *login, StunMethod method,
                          const socket_address *peer)
{
    uint8_t bytes[MESSAGE_SIZE];
    memcpy(bytes, self->sent, sizeof bytes);
    StunMessage accepted = self->request;
    accepted.buffer = bytes;
    stun_agent_init_request(&self->agent, &self->request, self->sent, MESSAGE_SIZE, method);
    const StunAttribute kept[] = {STUN_ATTRIBUTE_USERNAME, STUN_ATTRIBUTE_REALM,
                                  STUN_ATTRIBUTE_NONCE};
    for (size_t i = 0; i < COUNT(kept); i++) {
        uint16_t size;
        const void *value = stun_message_find(&accepted, kept[i], &size);
        if (value)
            stun_message_append_bytes(&self->request, kept[i], value, size);
    }
    sockaddr_any native;
    if (peer)
        stun_message_append_xor_addr(&self->request, STUN_ATTRIBUTE_XOR_PEER_ADDRESS,
                                     (struct sockaddr_storage *)&native,
                                     sockaddr_encode(peer, &native));
    else
        stun_message_append32(&self->request, STUN_ATTRIBUTE_LIFETIME, 0);
    return ask(self,
               stun_agent_finish_message(&self->agent, &self->request, (uint8_t *)login->password,
                                         strlen(login->password)));
}

/* A firewall that opens the server's own port often forgets those of its relays. */
static void test_relay(exchange *self, ice_servers *login, probe_result *result)
{
    char relay[ADDRESS_SIZE], own[ADDRESS_SIZE];
    socket_address_format(&result->relay, relay);
    socket_address_format_ip(&result->mapped, own);
    if (!ask_as_before(self, login, STUN_CREATEPERMISSION, &result->mapped)) {
        error_set(&result->problem, "asking it to relay for %s: %s", own, why_unanswered(self));
        return;
    }
    int code = error_code(self);
    if (code) {
        error_set(&result->problem, "it will not relay for %s, with error %d%s", own, code,
                  code == FORBIDDEN ? "; see its denied-peer-ip" : "");
        return;
    }
    for (gint64 waited_us = 0; waited_us < ANSWER_US; waited_us += RESEND_US) {
        udp_send_once(&result->relay, "test", 4);
        gint64 resend_us = g_get_monotonic_time() + RESEND_US;
        if (wait_until(self, G_IO_IN, resend_us, NULL) &&
            stun_agent_validate(&self->agent, &self->answer, self->received,
                                receive(self, resend_us), NULL, NULL) == STUN_VALIDATION_SUCCESS &&
            stun_message_get_class(&self->answer) == STUN_INDICATION)
            return;
    }
    error_set(&result->problem,
              "nothing gets through to its relay at %s; open its UDP ports from min-port to "
              "max-port, and set external-ip if that address is not its public one",
              relay);
}

/* Returns the error code of the answer: 0 for an allocation, and -1 if there was no answer. */
static int allocate(exchange *self, ice_servers *login)
{
    int code = 0;
    for (int round = 0; round < 3; round++) {
        if (!ask(self, write_allocate(self, round ? &self->answer : NULL, login)))
            return -1;
        if (stun_message_get_class(&self->answer) != STUN_ERROR)
            return 0;
        if (stun_message_find_error(&self->answer, &code) != STUN_MESSAGE_RETURN_SUCCESS)
            return -1;
        if (code != STUN_ERROR_STALE_NONCE && (code != STUN_ERROR_UNAUTHORIZED || round > 0))
            break;
    }
    return code;
}

static void probe_login(probe *self, turn_state kind)
{
    probe_result *result = &self->result;
    ice_servers login;
    turn_login_set(&login, kind, self->request.user, self->request.secret);
    exchange with;
    int code = exchange_open(&with, &result->server, result->tcp) ? allocate(&with, &login) : -1;
    result->state = kind;
    result->problem = (pt_error){0};
    if (code == 0) {
        result->mapped = address_in(&with.answer, STUN_ATTRIBUTE_XOR_MAPPED_ADDRESS);
        result->relay = address_in(&with.answer, STUN_ATTRIBUTE_RELAY_ADDRESS);
        /* A relay takes peers of only its own family, and is IPv4 even when asked over IPv6. */
        if (self->request.test_relay &&
            socket_address_has_ipv4(&result->mapped) == socket_address_has_ipv4(&result->relay))
            test_relay(&with, &login, result);
        ask_as_before(&with, &login, STUN_REFRESH, NULL);
    } else if (code < 0) {
        set_unreachable(self, &with);
    } else if (code == STUN_ERROR_ALLOCATION_QUOTA_REACHED ||
               code == STUN_ERROR_INSUFFICIENT_CAPACITY) {
        error_set(&result->problem, "%s is full, with error %d; raise its quotas or port range",
                  self->request.server, code);
    } else if (code == STUN_ERROR_UNAUTHORIZED) {
        result->state = TURN_REFUSED;
        error_set(&result->problem, "%s takes it neither as a shared secret nor as a password",
                  self->request.server);
    } else {
        set_bad_answer(self, code);
    }
    exchange_close(&with);
}

static void run(GTask *task, void *source, void *data, GCancellable *cancel)
{
    (void)source, (void)cancel;
    probe *self = data;
    bool plain_first = self->request.last == TURN_HOST_ONLY;
    if (!address_resolve_tcp(self->request.server, &self->result.server, &self->result.problem))
        self->result.state = TURN_UNREACHABLE;
    else if (!*self->request.user)
        probe_stun(self);
    else
        probe_login(self, plain_first ? TURN_HOST_ONLY : TURN_SHARED);
    if (self->result.state == TURN_REFUSED)
        probe_login(self, plain_first ? TURN_SHARED : TURN_HOST_ONLY);
    g_task_return_boolean(task, true);
}

static void on_finished(GObject *source, GAsyncResult *task, void *data)
{
    (void)source;
    probe *self = data;
    if (g_task_propagate_boolean(G_TASK(task), NULL))
        self->done(self->user, &self->result);
}

probe_request probe_request_for(const server_url *turn, const server_url *stun)
{
    const server_url *url = *turn->host ? turn : stun;
    probe_request request = {0};
    if (*url->host)
        snprintf(request.server, sizeof request.server,
                 strchr(url->host, ':') ? "[%s]:%u" : "%s:%u", url->host, (unsigned)url->port);
    text_copy(request.user, sizeof request.user, turn->user);
    text_copy(request.secret, sizeof request.secret, turn->password);
    return request;
}

void probe_start(const probe_request *request, GCancellable *cancel, probe_done_fn done, void *user)
{
    probe *self = xmalloc(sizeof *self);
    *self = (probe){.request = *request,
                    .result = {.tcp = request->tcp, .is_turn = *request->user != 0},
                    .done = done,
                    .user = user};
    g_autoptr(GTask) task = g_task_new(NULL, cancel, on_finished, self);
    g_task_set_task_data(task, self, free);
    g_task_run_in_thread(task, run);
}
