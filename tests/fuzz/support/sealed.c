#include "fuzz/support/sealed.h"

#include "session/common/join_crypto.h"
#include "session/player/player.h"
#include "session/schema/schema.h"

/* One end of the handshake. It answers each step, and puts `payload` in its last message. */
typedef struct sealer {
    noise state;
    pt_writer payload;
    bool welcomed;
} sealer;

static void say(sealer *self, link_conn *conn, play_message type, size_t size)
{
    buffer packet = {0};
    pt_writer payload = self->payload;
    payload.size = size;
    if (join_crypto_wrap(&self->state, type, &payload, &packet))
        link_send(conn, DELIVER_RELIABLE, packet.data, packet.size);
    buffer_free(&packet);
}

static void on_opened(void *user, link_conn *conn)
{
    sealer *self = user;
    if (self->state.initiator)
        say(self, conn, PLAY_HELLO, 0);
}

static void on_received(void *user, link_conn *conn, const uint8_t *data, size_t size)
{
    sealer *self = user;
    pt_reader reader = pt_reader_over(data, size);
    buffer opened = {0};
    message in;
    bool genuine = message_read(&reader, &in) && join_crypto_unwrap(&self->state, &in, &opened);
    buffer_free(&opened);
    if (!genuine)
        return;
    if (in.type == PLAY_HELLO)
        say(self, conn, PLAY_KEY, 0);
    else if (in.type == PLAY_SEALED)
        self->welcomed = true;
    else
        say(self, conn, in.type == PLAY_KEY ? PLAY_JOIN : PLAY_SEALED, self->payload.size);
}

static void on_closed(void *user, link_conn *conn, uint32_t code)
{
    (void)user;
    (void)conn;
    (void)code;
}

static const link_handlers handlers = {
    .opened = on_opened, .received = on_received, .closed = on_closed};

static sealer sealer_for(bytes payload, bool initiator)
{
    key_pair own;
    sealer self = {.payload = pt_writer_over(xmalloc(payload.size + 1), payload.size)};
    if (payload.size)
        memcpy(self.payload.data, payload.data, payload.size);
    self.payload.size = payload.size;
    key_pair_generate(&own);
    noise_start(&self.state, initiator, &own, PLAY_PROLOGUE);
    return self;
}

bool sealed_hello(bytes hello, void (*tick)(void))
{
    sealer self = sealer_for(hello, true);
    transport *via = memory_dial(fuzz_net())->via;
    for (int step = 0; step < 3; step++) {
        tick();
        transport_poll(via, memory_net_now_ms(fuzz_net()), &handlers, &self);
    }
    transport_destroy(via);
    free(self.payload.data);
    return self.welcomed;
}

bool sealed_welcome(const pt_schema *schema, bytes welcome)
{
    sealer self = sealer_for(welcome, false);
    memory_net *net = memory_net_create(1);
    transport *listener = memory_listen(net);
    pt_player_config config = pt_player_defaults();
    config.schema = schema;
    pt_player *player = xcheck(player_with_transport(memory_dial(net), &config, NULL));
    for (uint64_t now_ms = 0; now_ms < 3; now_ms++) {
        transport_poll(listener, now_ms, &handlers, &self);
        pt_player_update(player, now_ms);
    }
    bool admitted = pt_player_id(player) != 0;
    pt_player_destroy(player);
    transport_destroy(listener);
    memory_net_destroy(net);
    free(self.payload.data);
    return admitted;
}

static buffer written(const pt_writer *writer)
{
    buffer out = {0};
    buffer_append(&out, writer->data, writer->size);
    return out;
}

buffer sealed_sample_hello(const pt_schema *schema)
{
    uint8_t space[256];
    pt_writer writer = pt_writer_over(space, sizeof space);
    draft out = message_begin(&writer, PLAY_HELLO);
    put_uint(out, JOIN_VERSION, PLAY_VERSION);
    put_text(out, JOIN_NAME, "Stranger");
    put_uint(out, JOIN_SLOT, 3);
    for (unsigned key = JOIN_BUILD; key <= JOIN_MOD; key++)
        put_text(out, key, "");
    put_uint(out, JOIN_SCHEMA, schema->hash);
    pt_write_array(put_key(out, JOIN_MODS), 1);
    write_string(&writer, "demo:base");
    for (unsigned key = JOIN_HOST_TOKEN; key <= JOIN_TICKET; key++)
        put_text(out, key, "token");
    put_bytes(out, JOIN_SECRET, "secret", 6);
    return written(&writer);
}

buffer sealed_sample_welcome(void)
{
    uint8_t space[128];
    pt_writer writer = pt_writer_over(space, sizeof space);
    draft out = message_begin(&writer, PLAY_WELCOME);
    put_uint(out, WELCOME_KEY_PEER, 7);
    put_uint(out, WELCOME_KEY_SLOT, 1);
    put_uint(out, WELCOME_KEY_TIMEOUT, 5000);
    for (unsigned key = WELCOME_KEY_RESUME_TOKEN; key <= WELCOME_KEY_GAMEMODE; key++)
        put_text(out, key, "demo:text");
    return written(&writer);
}
