#include "net/address.h"

#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/util.h"

bool address_read_port(const char *text, const char *digits, uint16_t *port, pt_error *error)
{
    uint64_t number;
    if (!parse_uint(digits, &number) || number > UINT16_MAX)
        return fail(error, "the port in \"%s\" must be 0 to 65535", text);
    *port = (uint16_t)number;
    return true;
}

bool address_split(const char *text, char host[HOST_SIZE], uint16_t *port, pt_error *error)
{
    const char *colon = strchr(text, ':');
    if (strstr(text, "://"))
        return fail(error, "\"%s\" must be a plain HOST:PORT here", text);
    if (colon != strrchr(text, ':'))
        return fail(error, "\"%s\" is not HOST:PORT with an IPv4 host; ENet has no IPv6", text);
    if (!colon || colon == text || colon - text >= HOST_SIZE || strpbrk(text, " \t"))
        return fail(error, "\"%s\" is not HOST:PORT, such as 127.0.0.1:7783", text);
    text_clean(host, HOST_SIZE, text, (size_t)(colon - text));
    return address_read_port(text, colon + 1, port, error);
}

static bool is_numeric(const char *host)
{
    return !host[strspn(host, "0123456789.")];
}

bool address_is_named(const char *text)
{
    char host[HOST_SIZE];
    uint16_t port;
    return address_split(text, host, &port, NULL) && !is_numeric(host);
}

bool address_resolve(const char *text, ENetAddress *out, pt_error *error)
{
    char host[HOST_SIZE];
    if (!address_split(text, host, &out->port, error))
        return false;
    if (enet_address_set_host_ip(out, host) == 0)
        return true;
    if (is_numeric(host))
        return fail(error, "\"%s\" is not an IPv4 address", host);
    return enet_address_set_host(out, host) == 0 ||
           fail(error, "cannot find an IPv4 address for \"%s\"", host);
}

void address_format(const ENetAddress *address, char out[ADDRESS_SIZE])
{
    uint32_t host = ENET_NET_TO_HOST_32(address->host);
    snprintf(out, ADDRESS_SIZE, "%u.%u.%u.%u:%u", host >> 24, host >> 16 & 255, host >> 8 & 255,
             host & 255, address->port);
}

bool address_is_loopback(const ENetAddress *address)
{
    return ENET_NET_TO_HOST_32(address->host) >> 24 == 127;
}

bool address_equal(const ENetAddress *a, const ENetAddress *b)
{
    return a->host == b->host && a->port == b->port;
}

ENetAddress address_from_here(ENetAddress bound)
{
    if (bound.host == ENET_HOST_ANY)
        bound.host = ENET_HOST_TO_NET_32(0x7f000001);
    return bound;
}
