#include "gateway/proxy/peer_count.h"

#include "net/enet/datagram.h"

static bool on_datagram(void *hook, ENetPeer *sender)
{
    ENetHost *host = ((interceptor *)hook)->host;
    if (!sender && datagram_is_connect(host))
        peer_count_show_all(host);
    return true;
}

/* The real count is stored in duplicatePeers, ENet's limit of peers per address. At that value the
 * limit refuses nobody. */
bool peer_count_manage(interceptor *hook, ENetHost *host)
{
    host->duplicatePeers = host->peerCount;
    *hook = (interceptor){.host = host, .stage = INTERCEPT_OBSERVE, .filter = on_datagram};
    return intercept_add(hook);
}

void peer_count_hide_unused(ENetHost *host)
{
    while (host->peerCount &&
           host->peers[host->peerCount - 1].state == ENET_PEER_STATE_DISCONNECTED)
        host->peerCount--;
}

void peer_count_show_all(ENetHost *host)
{
    host->peerCount = host->duplicatePeers;
}
