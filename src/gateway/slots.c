#include "gateway/slots.h"

static bool asks_to_connect(const ENetHost *host)
{
    const uint8_t *header = host->receivedData;
    return host->receivedDataLength >= 2 &&
           ((header[0] << 8 | header[1]) & ENET_PROTOCOL_MAXIMUM_PEER_ID) ==
               ENET_PROTOCOL_MAXIMUM_PEER_ID;
}

static int ENET_CALLBACK on_datagram(ENetHost *host, ENetEvent *event)
{
    (void)event;
    if (asks_to_connect(host))
        slots_show_all(host);
    return 0;
}

/* `intercept` has no user pointer, so the true count is kept as the limit of peers from one
 * address, where it refuses nobody for whom there is room. */
void slots_manage(ENetHost *host)
{
    host->duplicatePeers = host->peerCount;
    host->intercept = on_datagram;
}

void slots_hide_unused(ENetHost *host)
{
    while (host->peerCount &&
           host->peers[host->peerCount - 1].state == ENET_PEER_STATE_DISCONNECTED)
        host->peerCount--;
}

void slots_show_all(ENetHost *host)
{
    host->peerCount = host->duplicatePeers;
}
