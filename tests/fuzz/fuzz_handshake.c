/* Fuzzes the handshake in both roles: a fake console against a real agent, or a fake session
 * against a real client. Each part is sent raw, encrypted, or encrypted and then altered. The real
 * end must not accept an unknown key, or continue after an altered message. */
#include "console/client/history_fetch.h"
#include "fuzz/support/fake_conn.h"
#include "fuzz/support/pieces.h"
#include "storage/keys.h"

enum { AS_SESSION = 1, AS_STRANGER = 2 }; /* the first byte */
enum { RAW = 1, ALTERED = 2 };            /* a part's flags; the rest say which byte to alter */

/* The client asks once it has the welcome, so that goes in a part of its own. */
static void seed_pieces(void)
{
    buffer sent = {0}, input = {0};
    append_pieces(&sent);
    pt_reader rest = pt_reader_over(sent.data, sent.size);
    pt_skip(&rest);
    buffer_append(&input, &(uint8_t){AS_SESSION}, 1);
    append_part(&input, 0, "", 0);
    append_part(&input, 0, sent.data, sent.size - rest.size);
    append_part(&input, 0, rest.data, rest.size);
    seed_buffer(&input);
    buffer_free(&sent);
}

void fuzz_prepare(void)
{
    static const uint8_t result[] = {0x82, ADMIN_RESULT, 0xa3, 0, 1, 1, 0, 2, 0x62, 'o', 'k'};
    static const uint8_t denied[] = {0x82, ADMIN_DENIED, 0xa1, 0, 0x62, 'n', 'o'};
    static const uint8_t noise_sized[KEY_SIZE + NOISE_MAX_OVERHEAD] = {9};
    buffer transcript = {0};
    sample_transcript(&transcript);
    for (unsigned mode = 0; mode <= (AS_SESSION | AS_STRANGER); mode++) {
        bytes first = mode & AS_SESSION ? (bytes){result, 0} : console_hello();
        bytes second = mode & AS_SESSION ? bytes_in(&transcript) : console_hello();
        for (unsigned flags = 0; flags <= ALTERED; flags++) {
            buffer input = {0};
            buffer_append(&input, &(uint8_t){(uint8_t)mode}, 1);
            if (flags == RAW)
                append_part(&input, RAW, noise_sized, sizeof noise_sized);
            append_part(&input, 0, first.data, first.size);
            append_part(&input, flags, second.data, second.size);
            append_part(&input, 0, result, sizeof result);
            append_part(&input, 0, denied, sizeof denied);
            seed_buffer(&input);
        }
    }
    buffer_free(&transcript);
    seed_pieces();
}

/* True if what was sent is not a genuine message. */
static bool send_part(fake_conn *fake, const part *next)
{
    if (!fake->link.conn)
        return false;
    if (next->flags & RAW)
        return link_send(fake->link.conn, DELIVER_RELIABLE, next->body.data, next->body.size);
    uint8_t *sealed = xmalloc(next->body.size + NOISE_MAX_OVERHEAD);
    size_t size;
    bool sent = noise_write(&fake->link.session, next->body.data, next->body.size, sealed, &size);
    if (sent && next->flags & ALTERED)
        sealed[(size_t)(next->flags >> 2) * size / 64] ^= 1;
    sent = sent && link_send(fake->link.conn, DELIVER_RELIABLE, sealed, size);
    free(sealed);
    return sent && next->flags & ALTERED;
}

static void as_console(bytes input, bool stranger)
{
    pt_agent *agent = pt_agent_create(NULL, NULL);
    key_pair key;
    expect(agent && user_key_open(&key, NULL));
    if (stranger)
        key_pair_generate(&key);
    fake_conn fake;
    fake_conn_connect(&fake, &key);
    session_mirror *mirror = xcheck(mirror_create());
    bool forged = false;
    for (part next; take_part(&input, &next); buffer_truncate(&fake.heard, 0)) {
        forged |= send_part(&fake, &next);
        pt_agent_update(agent, 1);
        fake_conn_poll(&fake, 1);
        expect(apply_all(mirror, bytes_in(&fake.heard)));
        expect(!forged || fake.heard.size == 0);
        expect(!stranger || mirror->incarnation == 0);
    }
    mirror_destroy(mirror);
    pt_agent_destroy(agent);
    fake_conn_close(&fake);
}

static void on_report(void *user, const client_report *report)
{
    (void)user;
    expect(report->result <= OUTCOME_UNKNOWN && strlen(report->text) <= ADMIN_MAX_RESULT);
}

static void as_session(bytes input, bool stranger)
{
    target where = {.name = "fuzzed", .address = "127.0.0.1:7783", .pinned = true};
    admin_command kick = {.line = {(char *[]){"kick", "1"}, 2}};
    key_pair key;
    key_pair_generate(&key);
    memcpy(where.key, key.public_key, KEY_SIZE);
    if (stranger)
        key_pair_generate(&key);
    fake_conn fake;
    fake_conn_listen(&fake, &key);
    client *real =
        client_open(&where, &(client_config){.tables = ALL_TABLES, .report = on_report}, NULL);
    expect(real);
    history_fetch *fetches[QUERY_KINDS];
    for (query_kind kind = 0; kind < QUERY_KINDS; kind++)
        fetches[kind] = history_fetch_start(real, &(history_query){.kind = kind, .to_ms = 9000});
    for (int i = 0; i < 2; i++) {
        client_update(real, 1);
        fake_conn_poll(&fake, 1);
    }
    expect(fake.link.session.step == 1);
    bool forged = false;
    for (part next; take_part(&input, &next);) {
        forged |= send_part(&fake, &next);
        client_update(real, 1);
        bool live = client_state_of(real) == CLIENT_LIVE;
        expect(!live || (!forged && !stranger));
        if (live && !client_has_pending(real))
            client_run(real, &kick, NULL);
        fake_conn_poll(&fake, 1);
        expect(!stranger || !noise_established(&fake.link.session));
    }
    client_close(real);
    for (query_kind kind = 0; kind < QUERY_KINDS; kind++) {
        expect(history_fetch_progress(fetches[kind]) <= 1);
        history_fetch_close(fetches[kind]);
    }
    fake_conn_close(&fake);
}

void fuzz_one(bytes input)
{
    uint8_t mode = take_byte(&input);
    (mode & AS_SESSION ? as_session : as_console)(input, mode & AS_STRANGER);
}
