/* A poller inside another, and the list of sockets that stands for it. */
#include "os/poller.h"
#include "os/socket.h"
#include "support/unit.h"

static bool any_readable(poller *self, unsigned timeout_ms)
{
    pt_socket sockets[8];
    bool readable[COUNT(sockets)];
    size_t count = poll_source_sockets(poller_source(self), sockets, COUNT(sockets));
    require(poll_sockets(sockets, count, timeout_ms, readable));
    return memchr(readable, true, count) != NULL;
}

TEST(a_socket_added_to_an_inner_poller_wakes_the_outer_one_until_it_is_removed)
{
    poller *outer = poller_create(), *inner = poller_create();
    socket_address address;
    void *tags[POLLER_BATCH];
    require(outer && inner && poller_add(outer, poller_source(inner), inner));
    require(socket_address_parse_ip("127.0.0.1", &address));
    pt_socket listener = socket_listen(&address, SOCKET_LOW_LATENCY);
    require(poller_add(inner, (poll_source){.socket = listener}, &listener));
    assert_false(any_readable(outer, 0));

    pt_socket client = socket_connect(&address);
    assert_true(any_readable(outer, 30000));
    assert_true(poller_wait(outer, tags, 0) == 1 && tags[0] == inner);
    assert_true(poller_wait(inner, tags, 0) == 1 && tags[0] == &listener);

    poller_remove(inner, listener);
    assert_false(any_readable(outer, 0));
    assert_int_equal(poll_source_sockets(poller_source(outer), NULL, 0), 0);
    poller_destroy(outer);
    poller_destroy(inner);
    socket_close(client);
    socket_close(listener);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_socket_added_to_an_inner_poller_wakes_the_outer_one_until_it_is_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
