/* Finds a session, dials it, checks its key, and tries again when the link is lost. */
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "console/client/client_internal.h"
#include "net/address.h"
#include "net/enet/udp_transport.h"
#include "net/tcp/tcp_transport.h"
#include "storage/keys.h"

enum {
    RETRY_MS = 500,
    MAX_DOUBLINGS = 3, /* of that, when backing off */
    RETRY_REFUSED_MS = 60000,
    DIAL_MS = 2000,  /* ENet would back off for half a minute; a fresh dial is quicker */
    STALE_MS = 2500, /* two heartbeats and a half */
    LOST_MS = 5000
};

static uint64_t pause_ms(const client *self)
{
    if (self->phase == REFUSED)
        return RETRY_REFUSED_MS;
    return (uint64_t)RETRY_MS << (self->config.backs_off ? MIN(self->failures, MAX_DOUBLINGS) : 0);
}

void client_hang_up(client *self, phase next)
{
    if (self->link.conn)
        link_close(self->link.conn, CLOSE_DONE);
    self->link.conn = NULL;
    noise_wipe(&self->link.session);
    self->phase = next;
    self->troubled = true;
    self->retry_ms = self->now_ms + pause_ms(self);
    self->failures++;
    client_report_cut_off(self);
}

static void not_an_admin_port(client *self)
{
    give_up(self, WAITING, "%s answered, but not as an admin port does; is that the game's port?",
            self->where.address);
}

static void introduce(client *self)
{
    memcpy(self->session_key, self->link.session.remote_key, KEY_SIZE);
    self->phase = INTRODUCING;
    client_send_hello(self);
}

/* A read that is stuck is waited for, not repeated: client_update() starts no attempt beside it. */
static void start_reading(client *self, phase next)
{
    const char *only = next == READING_ADDRESS ? self->where.name : NULL;
    if (!own_sessions_read(&self->reading, only, &self->trouble)) {
        client_hang_up(self, WAITING);
        return;
    }
    self->phase = next;
    self->active_ms = self->now_ms;
    workqueue_wait(&self->reading, self->config.serves_keys ? 0 : OWN_SESSIONS_WAIT_MS);
}

static void take_greeting(client *self, const pt_reader *payload)
{
    pt_error why;
    if (payload->failed)
        not_an_admin_port(self);
    else if (target_trusts(&self->where, self->link.session.remote_key, NULL, &why))
        introduce(self);
    else if (self->where.pinned)
        give_up(self, REFUSED, "%s", why.text);
    else
        start_reading(self, READING_KEYS);
}

static void on_opened(void *user, link_conn *conn)
{
    client *self = user;
    (void)conn;
    self->phase = GREETING;
    self->active_ms = self->now_ms;
    noise_start(&self->link.session, true, &self->key, ADMIN_PROLOGUE);
    client_send_hello(self);
}

static void on_received(void *user, link_conn *conn, const uint8_t *data, size_t size)
{
    client *self = user;
    (void)conn;
    if (self->phase == READING_KEYS) { /* a session says nothing until the handshake is over */
        drop(self, "%s broke the admin protocol", self->where.name);
        return;
    }
    pt_reader frame = noise_conn_open(&self->link, data, size, self->incoming);
    self->active_ms = self->now_ms;
    if (self->phase == GREETING)
        take_greeting(self, &frame);
    else
        client_take_frame(self, &frame);
}

static void on_closed(void *user, link_conn *conn, uint32_t code)
{
    client *self = user;
    const char *name = self->where.name;
    (void)conn;
    self->link.conn = NULL;
    if (code == CLOSE_VERSION)
        give_up(self, REFUSED, "%s speaks another version of the admin protocol; upgrade", name);
    else if (code == CLOSE_DENIED)
        give_up(self, REFUSED, "%s refused this console", name);
    else if (code == CLOSE_STOPPING)
        give_up(self, WAITING, "the session %s has stopped", name);
    else if (code == CLOSE_BUSY)
        give_up(self, WAITING, "%s has no room for another console", name);
    else if (self->phase == GREETING && code >> 16 != CLOSE_DONE >> 16)
        not_an_admin_port(self);
    else if (self->phase == DIALLING)
        give_up(self, WAITING,
                "no session took the connection at %s; is it running, and is that its admin port?",
                self->where.address);
    else
        give_up(self, WAITING, "the link to %s was closed", name);
}

static void dial(client *self, const char *numeric_address)
{
    if (!address_has_scheme(self->where.address, "tcp"))
        self->link.conn = udp_dial(numeric_address, &self->trouble);
    else if (!(self->link.conn = tcp_dial(&tcp_framing, numeric_address, &self->trouble)))
        error_prefix(&self->trouble, "%s: ", self->where.address);
    if (!self->link.conn) {
        client_hang_up(self, WAITING);
        return;
    }
    self->network = self->link.conn->via;
    self->phase = DIALLING;
    self->active_ms = self->now_ms;
    self->received_bytes = self->acked_bytes = 0;
}

static void approach(client *self)
{
    if (!address_is_named(self->where.address)) {
        dial(self, self->where.address);
    } else if ((self->finding = dns_start(self->where.address, 0, &self->trouble))) {
        self->phase = LOOKING_UP;
        self->active_ms = self->now_ms;
    } else {
        client_hang_up(self, WAITING);
    }
}

static void begin_attempt(client *self)
{
    if (self->where.local)
        start_reading(self, READING_ADDRESS);
    else
        approach(self);
}

static bool is_overdue(const client *self)
{
    return self->now_ms - self->active_ms > (self->phase <= DIALLING ? DIAL_MS : LOST_MS);
}

static void take_own_sessions(client *self, const own_sessions *own)
{
    if (self->phase == READING_ADDRESS) {
        if (target_update(&self->where, own->items, &self->trouble))
            approach(self);
        else
            client_hang_up(self, WAITING);
    } else if (self->phase == READING_KEYS) {
        if (target_trusts(&self->where, self->link.session.remote_key, own, &self->trouble))
            introduce(self);
        else
            client_hang_up(self, REFUSED);
    }
}

static bool is_disk_overdue(const client *self)
{
    return self->now_ms - self->active_ms > DIAL_MS;
}

static void await_reading(client *self)
{
    own_sessions *own = own_sessions_collect(&self->reading);
    if (own) {
        take_own_sessions(self, own);
        own_sessions_free(own);
    } else if (is_disk_overdue(self)) {
        error_set(&self->trouble, "no answer from the disk that has your sessions' folders");
        self->troubled = true;
    }
}

/* A slow lookup is waited for, not repeated, so that a client never has two threads. */
static void await_lookup(client *self)
{
    if (!dns_done(self->finding)) {
        if (!self->troubled)
            error_set(&self->trouble, "no answer from DNS about %s", self->where.address);
        self->troubled |= is_overdue(self);
        return;
    }
    socket_address found;
    if (dns_result(self->finding, &found, &self->trouble)) {
        char address[ADDRESS_SIZE];
        socket_address_format(&found, address);
        dial(self, address);
    } else {
        client_hang_up(self, WAITING);
    }
    dns_release(self->finding);
    self->finding = NULL;
}

static void describe_silence(client *self)
{
    const target *where = &self->where;
    bool named = strcmp(where->name, where->address) != 0;
    error_set(&self->trouble, "no answer from %s%s%s%s", where->name, named ? " at " : "",
              named ? where->address : "",
              self->phase == ATTACHED ? "" : "; is it running, and is that its admin port?");
}

static void keep_alive(client *self)
{
    if (is_overdue(self)) {
        describe_silence(self);
        client_hang_up(self, WAITING);
        if (!self->config.backs_off)
            self->retry_ms = self->now_ms;
    } else if (self->phase == ATTACHED) {
        client_acknowledge(self);
    }
}

void client_update(client *self, uint64_t now_ms)
{
    static const link_handlers handlers = {
        .opened = on_opened, .received = on_received, .closed = on_closed};
    self->now_ms = now_ms;
    bool will_retry = self->phase == WAITING || (self->phase == REFUSED && self->config.backs_off);
    if (will_retry && now_ms >= self->retry_ms && !self->network && !self->reading.pending)
        begin_attempt(self);
    if (self->reading.pending)
        await_reading(self);
    if (self->finding)
        await_lookup(self);
    if (self->link.conn)
        transport_poll(self->network, now_ms, &handlers, self);
    if (self->link.conn)
        keep_alive(self);
    if (self->link.conn) {
        transport_flush(self->network);
    } else {
        transport_destroy(self->network);
        self->network = NULL;
    }
    if (!self->troubled && !self->finding && client_state_of(self) != CLIENT_LIVE)
        describe_silence(self);
}

client *client_open(const target *where, const client_config *config, pt_error *error)
{
    client *self = xcheck(calloc(1, sizeof *self));
    if (config->key) {
        self->key = *config->key;
    } else if (!user_key_open(&self->key, error)) {
        free(self);
        return NULL;
    }
    self->where = *where;
    self->config = *config;
    self->mirror = xcheck(mirror_create());
    randombytes_buf(self->id, sizeof self->id);
    describe_silence(self);
    return self;
}

void client_close(client *self)
{
    if (!self)
        return;
    dns_release(self->finding);
    workqueue_abandon(&self->reading, own_sessions_free);
    transport_destroy(self->network);
    mirror_destroy(self->mirror);
    noise_wipe(&self->link.session);
    sodium_memzero(&self->key, sizeof self->key);
    free(self);
}

pt_socket client_socket(const client *self)
{
    return self->network ? transport_socket(self->network) : -1;
}

uint64_t client_patience_ms(const client *self)
{
    if (self->reading.pending)
        return is_disk_overdue(self) ? 500 : 2;
    if (self->phase == WAITING)
        return self->retry_ms > self->now_ms ? self->retry_ms - self->now_ms : 0;
    if (self->phase == LOOKING_UP)
        return is_overdue(self) ? 500 : 20;
    if (self->phase == DIALLING && self->config.backs_off)
        return 250;
    /* ENet resends only when it is serviced. */
    bool unacknowledged = self->link.conn && link_backlog(self->link.conn) > 0;
    return self->phase == DIALLING || unacknowledged ? 20 : 500;
}

const target *client_target(const client *self)
{
    return &self->where;
}

const session_mirror *client_model(const client *self)
{
    return self->mirror;
}

session_mirror *client_mirror(client *self)
{
    return self->mirror;
}

const uint8_t *client_session_key(const client *self)
{
    return self->session_key;
}

client_state client_state_of(const client *self)
{
    if (self->phase == REFUSED)
        return CLIENT_REFUSED;
    if (self->phase == ATTACHED)
        return client_age_ms(self) < STALE_MS ? CLIENT_LIVE : CLIENT_STALE;
    return self->troubled ? CLIENT_STALE : CLIENT_CONNECTING;
}

const char *client_trouble(const client *self)
{
    return self->trouble.text;
}

bool client_faulted(const client *self)
{
    return self->faulted;
}

uint64_t client_age_ms(const client *self)
{
    return self->heard_ms ? self->now_ms - self->heard_ms : 0;
}
