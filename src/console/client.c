#include "console/client.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "base/must.h"
#include "base/text.h"
#include "link/endpoint.h"
#include "link/lookup.h"
#include "link/secure.h"
#include "link/stream.h"
#include "link/udp.h"
#include "wire/invite.h"
#include "wire/keys.h"

enum {
    RETRY_MS = 500,
    MAX_DOUBLINGS = 3, /* of that, when backing off */
    RETRY_REFUSED_MS = 60000,
    DIAL_MS = 2000,  /* ENet would back off for half a minute; a fresh dial is quicker */
    STALE_MS = 2500, /* two heartbeats and a half */
    LOST_MS = 5000,
    ACK_AFTER_BYTES = ADMIN_WINDOW / 16, /* less than a full frame */
    MAX_PENDING = 128
};

typedef enum phase {
    WAITING,
    READING_ADDRESS, /* of one of the user's own sessions */
    LOOKING_UP,
    DIALLING,
    GREETING,
    READING_KEYS, /* of those, in case this is one */
    INTRODUCING,
    ATTACHED,
    REFUSED
} phase;

typedef struct pending {
    uint64_t number, incarnation;
    bool cut_off; /* reported as unknown */
} pending;

struct client {
    target where;
    client_config config;
    key_pair key;
    uint8_t id[ADMIN_CLIENT_ID_SIZE];
    uint8_t session_key[KEY_SIZE];
    model *mirror;

    phase phase;
    unsigned failures; /* attempts since it was last attached */
    lookup *finding;
    task *reading; /* of own_sessions */
    transport *network;
    secure_link link;
    uint64_t now_ms, heard_ms, active_ms, retry_ms, acked_ms;
    uint64_t received_bytes, acked_bytes;
    bool troubled, faulted;
    pt_error trouble;

    uint64_t last_request;
    pending pending[MAX_PENDING];
    size_t pending_count;
    watch_list shown_records, shown_peers;

    uint8_t incoming[NOISE_MAX_MESSAGE];
    uint8_t outgoing[ADMIN_MAX_FRAME];
};

static pt_writer new_frame(client *self)
{
    return pt_writer_over(self->outgoing, sizeof self->outgoing);
}

static void report(const client *self, const client_report *news)
{
    if (self->config.report)
        self->config.report(self->config.user, news);
}

static uint64_t pause_ms(const client *self)
{
    if (self->phase == REFUSED)
        return RETRY_REFUSED_MS;
    return (uint64_t)RETRY_MS << (self->config.backs_off ? MIN(self->failures, MAX_DOUBLINGS) : 0);
}

/* Ends this attempt, for the reason in `trouble`. The transport goes in client_update(). */
static void hang_up(client *self, phase next)
{
    if (self->link.conn)
        link_close(self->link.conn, CLOSE_DONE);
    self->link.conn = NULL;
    noise_wipe(&self->link.session);
    self->phase = next;
    self->troubled = true;
    self->retry_ms = self->now_ms + pause_ms(self);
    self->failures++;
    for (size_t i = 0; i < self->pending_count; i++) {
        if (!self->pending[i].cut_off)
            report(self, &(client_report){self->pending[i].number, true, OUTCOME_UNKNOWN,
                                          "the link was lost before the answer came", false});
        self->pending[i].cut_off = true;
    }
}

#define give_up(self, next, ...) (error_set(&(self)->trouble, __VA_ARGS__), hang_up(self, next))

/* For a session that has sent what it must not. */
#define drop(self, ...) ((self)->faulted = true, give_up(self, WAITING, __VA_ARGS__))

static void send_frame(client *self, const pt_writer *frame)
{
    if (self->link.conn && !secure_send(&self->link, frame))
        give_up(self, WAITING, "the link to %s failed", self->where.name);
}

static void send_hello(client *self)
{
    pt_writer frame = new_frame(self);
    draft hello = message_begin(&frame, ADMIN_HELLO);
    put_uint(hello, HELLO_VERSION, ADMIN_VERSION);
    if (self->phase == INTRODUCING) /* the first message is not encrypted */
        put_bytes(hello, HELLO_CLIENT, self->id, sizeof self->id);
    if (self->phase == INTRODUCING && self->config.invite)
        put_bytes(hello, HELLO_INVITE, self->config.invite, INVITE_SECRET_SIZE);
    send_frame(self, &frame);
}

static void put_ids(draft out, unsigned key, const watch_list *list)
{
    pt_write_array(put_key(out, key), list->count);
    for (size_t i = 0; i < list->count; i++)
        pt_write_uint(out.writer, list->ids[i]);
}

static void write_focus(const client *self, pt_writer *frame)
{
    draft focus = message_begin(frame, ADMIN_FOCUS);
    put_ids(focus, FOCUS_RECORDS, &self->shown_records);
    put_ids(focus, FOCUS_PEERS, &self->shown_peers);
}

static void attach(client *self)
{
    pt_writer frame = new_frame(self);
    draft subscribe = message_begin(&frame, ADMIN_SUBSCRIBE);
    put_uint(subscribe, SUBSCRIBE_TABLES, self->config.tables);
    put_uint(subscribe, SUBSCRIBE_REFRESH, self->config.refresh_ms);
    write_focus(self, &frame);
    for (size_t i = 0; i < self->pending_count; i++) {
        draft recall = message_begin(&frame, ADMIN_RECALL);
        put_uint(recall, RUN_REQUEST, self->pending[i].number);
        put_uint(recall, RUN_INCARNATION, self->pending[i].incarnation);
    }
    self->phase = ATTACHED;
    self->troubled = false;
    self->failures = 0;
    send_frame(self, &frame);
}

static void take_answer(client *self, message *in)
{
    char text[ADMIN_MAX_RESULT + 1];
    uint64_t number = get_uint(in, RESULT_REQUEST);
    uint64_t result = in->type == ADMIN_RESULT && message_has(in, RESULT_OUTCOME)
                          ? get_uint(in, RESULT_OUTCOME)
                          : OUTCOME_UNKNOWN;
    get_text(in, RESULT_TEXT, text, sizeof text);
    for (size_t i = 0; i < self->pending_count && message_ok(in); i++) {
        if (self->pending[i].number != number)
            continue;
        self->pending[i].cut_off = false;
        if (in->type == ADMIN_RESULT)
            self->pending[i] = self->pending[--self->pending_count];
        report(self, &(client_report){number, in->type == ADMIN_RESULT,
                                      (outcome)MIN(result, OUTCOME_UNKNOWN), text,
                                      in->type == ADMIN_WARNING});
        return;
    }
}

static void take_message(client *self, message *in)
{
    char text[PT_MAX_TEXT + 1];
    pt_error why;
    if (in->type == ADMIN_DENIED)
        give_up(self, REFUSED, "%s refused this console: %s", self->where.name,
                get_text(in, DENIED_TEXT, text, sizeof text));
    else if ((in->type == ADMIN_WELCOME) != (self->phase == INTRODUCING))
        drop(self, "%s broke the admin protocol", self->where.name);
    else if (in->type == ADMIN_RESULT || in->type == ADMIN_PROGRESS || in->type == ADMIN_WARNING)
        take_answer(self, in);
    else if (!model_apply(self->mirror, in, &why))
        drop(self, "%s was dropped: %s", self->where.name, why.text);
    else if (in->type == ADMIN_WELCOME)
        attach(self);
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
    send_hello(self);
}

/* A read that is stuck is waited for, not repeated: client_update() starts no attempt beside it. */
static void start_reading(client *self, phase next)
{
    self->reading =
        own_sessions_read(next == READING_ADDRESS ? self->where.name : NULL, &self->trouble);
    if (!self->reading) {
        hang_up(self, WAITING);
        return;
    }
    self->phase = next;
    self->active_ms = self->now_ms;
    task_wait(self->reading, self->config.serves_keys ? 0 : OWN_SESSIONS_WAIT_MS);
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
    send_hello(self);
}

static void on_received(void *user, link_conn *conn, const uint8_t *data, size_t size)
{
    client *self = user;
    (void)conn;
    if (self->phase == READING_KEYS) { /* a session says nothing until the handshake is over */
        drop(self, "%s broke the admin protocol", self->where.name);
        return;
    }
    pt_reader frame = secure_open(&self->link, data, size, self->incoming);
    self->active_ms = self->now_ms;
    if (self->phase == GREETING) {
        take_greeting(self, &frame);
        return;
    }
    self->received_bytes += frame.size;
    message in;
    while (self->link.conn && message_read(&frame, &in))
        take_message(self, &in);
    if (frame.failed)
        drop(self, "a message from %s was altered or malformed", self->where.name);
    if (self->phase == ATTACHED)
        self->heard_ms = self->now_ms;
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
    if (!endpoint_has_scheme(self->where.address, "tcp"))
        self->link.conn = udp_dial(numeric_address, &self->trouble);
    else if (!(self->link.conn = stream_dial(&tcp_framing, numeric_address, &self->trouble)))
        error_prefix(&self->trouble, "%s: ", self->where.address);
    if (!self->link.conn) {
        hang_up(self, WAITING);
        return;
    }
    self->network = self->link.conn->via;
    self->phase = DIALLING;
    self->active_ms = self->now_ms;
    self->received_bytes = self->acked_bytes = 0;
}

static void approach(client *self)
{
    if (!endpoint_is_named(self->where.address)) {
        dial(self, self->where.address);
    } else if ((self->finding = lookup_start(self->where.address, &self->trouble))) {
        self->phase = LOOKING_UP;
        self->active_ms = self->now_ms;
    } else {
        hang_up(self, WAITING);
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
            hang_up(self, WAITING);
    } else if (self->phase == READING_KEYS) {
        if (target_trusts(&self->where, self->link.session.remote_key, own, &self->trouble))
            introduce(self);
        else
            hang_up(self, REFUSED);
    }
}

static bool is_disk_overdue(const client *self)
{
    return self->now_ms - self->active_ms > DIAL_MS;
}

static void await_reading(client *self)
{
    if (task_done(self->reading)) {
        take_own_sessions(self, task_data(self->reading));
        task_release(self->reading);
        self->reading = NULL;
    } else if (is_disk_overdue(self)) {
        error_set(&self->trouble, "no answer from the disk that has your sessions' folders");
        self->troubled = true;
    }
}

/* A slow lookup is waited for, not repeated, so that a client never has two threads. */
static void await_lookup(client *self)
{
    char address[ADDRESS_SIZE];
    if (!lookup_done(self->finding)) {
        if (!self->troubled)
            error_set(&self->trouble, "no answer from DNS about %s", self->where.address);
        self->troubled |= is_overdue(self);
        return;
    }
    if (lookup_result(self->finding, address, &self->trouble))
        dial(self, address);
    else
        hang_up(self, WAITING);
    lookup_release(self->finding);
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
        hang_up(self, WAITING);
        if (!self->config.backs_off)
            self->retry_ms = self->now_ms;
    } else if (self->phase == ATTACHED &&
               (self->received_bytes - self->acked_bytes >= ACK_AFTER_BYTES ||
                self->now_ms - self->acked_ms >= ADMIN_HEARTBEAT_MS)) {
        pt_writer frame = new_frame(self);
        put_uint(message_begin(&frame, ADMIN_ACK), ACK_BYTES, self->received_bytes);
        self->acked_bytes = self->received_bytes;
        self->acked_ms = self->now_ms;
        send_frame(self, &frame);
    }
}

void client_update(client *self, uint64_t now_ms)
{
    static const link_handlers handlers = {
        .opened = on_opened, .received = on_received, .closed = on_closed};
    self->now_ms = now_ms;
    bool will_retry = self->phase == WAITING || (self->phase == REFUSED && self->config.backs_off);
    if (will_retry && now_ms >= self->retry_ms && !self->network && !self->reading)
        begin_attempt(self);
    if (self->reading)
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
    client *self = must(calloc(1, sizeof *self));
    if (config->key) {
        self->key = *config->key;
    } else if (!user_key_open(&self->key, error)) {
        free(self);
        return NULL;
    }
    self->where = *where;
    self->config = *config;
    self->mirror = must(model_create());
    randombytes_buf(self->id, sizeof self->id);
    describe_silence(self);
    return self;
}

void client_close(client *self)
{
    if (!self)
        return;
    lookup_release(self->finding);
    task_release(self->reading);
    transport_destroy(self->network);
    model_destroy(self->mirror);
    noise_wipe(&self->link.session);
    sodium_memzero(&self->key, sizeof self->key);
    free(self);
}

pt_socket client_socket(const client *self)
{
    return self->network ? self->network->socket : -1;
}

uint64_t client_patience_ms(const client *self)
{
    if (self->reading)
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

const model *client_model(const client *self)
{
    return self->mirror;
}

model *client_mirror(client *self)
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

uint64_t client_run(client *self, const request *wanted, pt_error *error)
{
    bool ok = (!self->config.readonly || fail(error, "this console is read-only")) &&
              (client_state_of(self) == CLIENT_LIVE ||
               fail(error, "not sent: %s", client_trouble(self))) &&
              (self->pending_count < MAX_PENDING || fail(error, "too many commands are waiting"));
    for (size_t i = 0; ok && i < wanted->line.count; i++)
        ok = strlen(wanted->line.items[i]) <= PT_MAX_TEXT ||
             fail(error, "an argument is over %d bytes", PT_MAX_TEXT);
    for (size_t i = 0; ok && i < wanted->line.count; i++)
        ok = !strstr(wanted->line.items[i], INVITE_PREFIX) || fail(error, "%s", INVITE_MISPLACED);
    if (!ok)
        return 0;
    pending sent = {++self->last_request, wanted->incarnation, false};
    sent.incarnation = sent.incarnation ? sent.incarnation : self->mirror->incarnation;
    pt_writer frame = new_frame(self);
    draft run = message_begin(&frame, ADMIN_RUN);
    put_uint(run, RUN_REQUEST, sent.number);
    put_uint(run, RUN_INCARNATION, sent.incarnation);
    put_bool(run, RUN_FORCE, wanted->force);
    pt_write_array(put_key(run, RUN_WORDS), wanted->line.count);
    for (size_t i = 0; i < wanted->line.count; i++) {
        char clean[PT_MAX_TEXT + 1];
        text_copy(clean, sizeof clean, wanted->line.items[i]);
        write_string(&frame, clean);
    }
    if (!secure_send(&self->link, &frame)) {
        give_up(self, WAITING, "the link to %s failed", self->where.name);
        error_set(error, "not sent: %s", client_trouble(self));
        return 0;
    }
    self->pending[self->pending_count++] = sent;
    transport_flush(self->network);
    return sent.number;
}

bool client_awaits(const client *self)
{
    return self->pending_count > 0;
}

static bool same_ids(const watch_list *a, const watch_list *b)
{
    return a->count == b->count && memcmp(a->ids, b->ids, a->count * sizeof *a->ids) == 0;
}

void client_focus(client *self, const watch_list *records, const watch_list *peers)
{
    if (same_ids(records, &self->shown_records) && same_ids(peers, &self->shown_peers))
        return;
    self->shown_records = *records;
    self->shown_peers = *peers;
    if (self->phase != ATTACHED)
        return;
    pt_writer frame = new_frame(self);
    write_focus(self, &frame);
    send_frame(self, &frame);
    transport_flush(self->network);
}
