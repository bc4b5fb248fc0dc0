/* A host whose empty slots are hidden still admits as many as it was made for, and no more. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "gateway/proxy/peer_count.h"
#include "net/enet/host.h"

enum { SLOTS = 4 };

static void ignore(void *user, const ENetEvent *event)
{
    (void)user, (void)event;
}

/* Loopback delivers before the send returns, so a few turns are enough. */
static void exchange(ENetHost *server, ENetHost *client)
{
    for (int turn = 0; turn < 8; turn++) {
        host_pump(client, ignore, NULL);
        host_pump(server, ignore, NULL);
        peer_count_hide_unused(server);
    }
}

static void the_count_follows_the_highest_slot_in_use(void **state)
{
    ENetAddress here = address_from_here((ENetAddress){0});
    ENetHost *server = host_listen(&here, SLOTS, 1, NULL);
    ENetHost *client = host_listen(&here, SLOTS + 1, 1, NULL);
    (void)state;
    interceptor hook;
    assert_true(peer_count_manage(&hook, server));
    peer_count_hide_unused(server);
    assert_int_equal(server->peerCount, 0);
    for (size_t asked = 1; asked <= SLOTS + 1; asked++) {
        host_connect(client, &server->address, 1, 0);
        exchange(server, client);
        assert_int_equal(server->connectedPeers, asked > SLOTS ? SLOTS : asked);
        assert_int_equal(server->peerCount, server->connectedPeers);
    }
    enet_peer_reset(&client->peers[SLOTS]);
    enet_peer_disconnect(&client->peers[1], 0);
    enet_peer_disconnect(&client->peers[SLOTS - 1], 0);
    exchange(server, client);
    assert_int_equal(server->connectedPeers, SLOTS - 2);
    assert_int_equal(server->peerCount, SLOTS - 1);
    peer_count_show_all(server);
    assert_int_equal(server->peerCount, SLOTS);
    intercept_remove(&hook);
    host_destroy(server);
    host_destroy(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_count_follows_the_highest_slot_in_use)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
