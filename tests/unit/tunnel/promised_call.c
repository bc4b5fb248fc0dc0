/* With its chance taken away, a call has the topics and the bytes that it had in 0.2.0. */
#include <sodium.h>

#include "net/origin.h"
#include "net/rendezvous/identity.h"
#include "promises/release-0.2/call.h"
#include "support/unit.h"
#include "tunnel/signalling/channel.h"

static uint8_t drawn;

/* The first draw is all ones, the second all twos, and so on. */
static void draw(void *out, size_t size)
{
    memset(out, ++drawn, size);
}

static void assert_passes(signal_channel *from, signal_channel *to, const char *json,
                          const char *promised)
{
    static signal_message message;
    static char hex[2 * SIGNAL_MAX_MESSAGE + 1];
    json_t *body = json ? json_loads(json, 0, NULL) : NULL;
    assert_true(channel_write(from, body, &message));
    assert_string_equal(sodium_bin2hex(hex, sizeof hex, message.data, message.size), promised);
    json_t *read = channel_read(to, &message);
    assert_true(read && (!body || json_equal(read, body)));
    json_decref(read);
    json_decref(body);
}

TEST(a_call_is_as_it_was)
{
    key_pair host_key, caller_key;
    uint8_t id[CALL_ID_SIZE];
    drawn = 0;
    key_pair_generate(&host_key);
    key_pair_generate(&caller_key);
    draw(id, sizeof id);

    char identity[IDENTITY_SIZE], topic[TOPIC_SIZE], name[ADDRESS_SIZE];
    origin_describe(NULL, caller_key.public_key, name);
    assert_string_equal(name, PROMISED_CALLER_NAME); /* bans hold it */
    assert_string_equal(identity_of_key(host_key.public_key, identity), PROMISED_IDENTITY);
    assert_string_equal(signal_topic(identity, NULL, topic), PROMISED_HOST_TOPIC);
    assert_string_equal(signal_topic(identity, id, topic), PROMISED_CALLER_TOPIC);

    signal_channel caller, host;
    channel_start(&caller, true, &caller_key, identity, id);
    channel_start(&host, false, &host_key, identity, id);
    assert_passes(&caller, &host, NULL, PROMISED_HELLO);
    assert_passes(&host, &caller, "{\"ice_servers\":[]}", PROMISED_SERVERS);
    assert_passes(&caller, &host, "{\"service\":\"play\"}", PROMISED_OFFER);
    assert_passes(&host, &caller, "{\"type\":\"end\"}", PROMISED_END);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_call_is_as_it_was)};
    static randombytes_implementation counting = {.buf = draw};
    randombytes_set_implementation(&counting);
    if (sodium_init() < 0)
        return 1;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
