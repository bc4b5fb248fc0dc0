/* A UDP connection survives a jump in ENet's clock, which is the wall clock. */
#include "support/unit.h"

#include "net/address.h"
#include "net/enet/udp_transport.h"
#include "os/clock.h"

static int opened, closed;

static void on_opened(void *user, link_conn *conn)
{
    (void)user;
    (void)conn;
    opened++;
}

static void on_closed(void *user, link_conn *conn, uint32_t code)
{
    (void)user;
    (void)conn;
    (void)code;
    closed++;
}

TEST(a_step_forward_is_not_silence)
{
    const link_handlers handlers = {.opened = on_opened, .closed = on_closed};
    transport *server = udp_listen("127.0.0.1:0", 2, true, NULL);
    require(server);
    link_conn *client = udp_dial(server->address, NULL);
    require(client);
    uint64_t now_ms = 100000;
    for (int tries = 0; opened < 2; tries++) {
        require(tries < 5000);
        transport_poll(client->via, now_ms, &handlers, NULL);
        transport_poll(server, now_ms, &handlers, NULL);
        os_sleep_ms(1);
    }
    transport_poll(server, now_ms, &handlers, NULL);

    enet_time_set(enet_time_get() + 3600 * 1000);
    transport_poll(server, now_ms + 1000, &handlers, NULL);
    assert_int_equal(closed, 0);
    transport_poll(server, now_ms + LINK_TIMEOUT_MS, &handlers, NULL);
    assert_int_equal(closed, 1);
    transport_destroy(client->via);
    transport_destroy(server);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_step_forward_is_not_silence)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
