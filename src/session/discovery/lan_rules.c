/* Whom discovery answers, how often, and with which ports. */
#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/util.h"
#include "session/discovery/lan.h"

bool lan_is_near(const ENetAddress *source)
{
    static const struct {
        uint32_t first;
        unsigned bits;
    } ranges[] = {
        {0x7f000000, 8},  /* 127/8 */
        {0x0a000000, 8},  /* 10/8 */
        {0xac100000, 12}, /* 172.16/12 */
        {0xc0a80000, 16}, /* 192.168/16 */
        {0xa9fe0000, 16}, /* 169.254/16 */
    };
    uint32_t host = ENET_NET_TO_HOST_32(source->host);
    for (size_t i = 0; i < COUNT(ranges); i++)
        if ((host ^ ranges[i].first) >> (32 - ranges[i].bits) == 0)
            return true;
    return false;
}

/* Of IPv6 listeners, only one on every interface can be reached over IPv4. */
ENetAddress lan_offer(const char *bound, const ENetAddress *asker)
{
    address_parts parts;
    if (address_parse(bound, ADDRESS_IPV6, &parts, NULL) && strcmp(parts.host, "::") == 0)
        return (ENetAddress){.host = ENET_HOST_ANY, .port = parts.port};
    ENetAddress at;
    bool useful = lan_address_parse(bound, &at, NULL) &&
                  (!address_is_loopback(&at) || address_is_loopback(asker));
    return useful ? at : (ENetAddress){0};
}

bool lan_address_parse(const char *text, ENetAddress *out, pt_error *error)
{
    char host[HOST_SIZE];
    socket_address parsed;
    size_t length = strcspn(text, ":");
    uint64_t port = PT_DISCOVERY_PORT;
    text_clean(host, sizeof host, text, length);
    if (!address_parse_ip(host, ADDRESS_PLAIN, &parsed))
        return fail(error, "\"%s\" is not an IPv4 address, such as 192.168.1.255 or 10.0.0.7:%d",
                    text, PT_DISCOVERY_PORT);
    if (text[length] && (!parse_uint(text + length + 1, &port) || port < 1 || port > UINT16_MAX))
        return fail(error, "the port in \"%s\" must be 1 to 65535", text);
    parsed.port = (uint16_t)port;
    *out = address_to_enet(&parsed);
    return true;
}

bool lan_ration_take(lan_ration *ration, uint32_t host, uint64_t now_ms)
{
    if (ration->count == 0 || now_ms - ration->began_ms >= 1000) {
        ration->began_ms = now_ms;
        ration->count = 0;
    }
    size_t own = 0;
    for (size_t i = 0; i < ration->count; i++)
        own += ration->hosts[i] == host;
    if (own >= LAN_ANSWERS_PER_SOURCE || ration->count >= LAN_ANSWERS_PER_SECOND)
        return false;
    ration->hosts[ration->count++] = host;
    return true;
}
