/* The load for arena.c: arena_players PORT COUNT. Each player sends 30 inputs a second, at
 * staggered times. */
#include <enet/enet.h>
#include <stdio.h>
#include <stdlib.h>

#include "app/xalloc.h"
#include "base/rng.h"
#include "net/enet/host.h"
#include "os/clock.h"
#include "os/signal.h"

enum { INPUTS_PER_SECOND = 30, STEP_MS = 4 };

static void on_event(void *user, const ENetEvent *event)
{
    (void)user;
    if (event->type == ENET_EVENT_TYPE_CONNECT)
        peer_disable_throttle(event->peer);
    else if (event->type == ENET_EVENT_TYPE_RECEIVE)
        enet_packet_destroy(event->packet);
}

static void send_input(ENetPeer *peer, rng *dice)
{
    float input[] = {(float)rng_unit(dice) - 0.5F, (float)rng_unit(dice) - 0.5F,
                     (float)rng_unit(dice) * 360};
    ENetPacket *packet = xcheck(enet_packet_create(input, sizeof input, 0));
    if (enet_peer_send(peer, 0, packet) != 0)
        enet_packet_destroy(packet);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: arena_players PORT COUNT\n", stderr);
        return 2;
    }
    rng dice = {1};
    size_t count = strtoul(argv[2], NULL, 10);
    ENetAddress address = {.host = ENET_HOST_TO_NET_32(0x7f000001)};
    ENetHost *host = xcheck(host_listen(&address, count, 1, NULL));
    address.port = (enet_uint16)strtoul(argv[1], NULL, 10);
    for (size_t i = 0; i < count; i++)
        xcheck(host_connect(host, &address, 1, 0));
    os_catch_stop_signals();
    for (uint64_t sent = 0, began_ms = pt_now_ms(); !os_stop_requested(); os_sleep_ms(STEP_MS)) {
        host_pump(host, on_event, NULL);
        for (uint64_t due = (pt_now_ms() - began_ms) * count * INPUTS_PER_SECOND / 1000;
             sent < due;)
            send_input(&host->peers[sent++ % count], &dice);
        enet_host_flush(host);
    }
    host_destroy(host);
    return 0;
}
