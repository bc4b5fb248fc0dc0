#include "net/endpoint.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"

bool endpoint_has_scheme(const char *text, const char *scheme)
{
    size_t length = strlen(scheme);
    return strncmp(text, scheme, length) == 0 && strncmp(text + length, "://", 3) == 0;
}

const char *endpoint_bare(const char *text)
{
    const char *mark = strstr(text, "://");
    return mark ? mark + 3 : text;
}

static bool is_ipv6(const char *host)
{
    struct in6_addr parsed;
    return inet_pton(AF_INET6, host, &parsed) == 1;
}

static bool split(const char *text, char host[HOST_SIZE], uint16_t *port, pt_error *error)
{
    const char *bare = endpoint_bare(text);
    const char *end = strstr(bare, "]:");
    if (strchr(bare, '/'))
        return fail(error, "\"%s\" has a path; give only HOST:PORT", text);
    if (*bare != '[' && strchr(bare, ':') == strrchr(bare, ':'))
        return address_split(bare, host, port, error);
    if (*bare == '[' && end)
        text_clean(host, HOST_SIZE, bare + 1, (size_t)(end - bare - 1));
    if (*bare != '[' || !end || !is_ipv6(host))
        return fail(error, "\"%s\" is not HOST:PORT; an IPv6 one is written [::1]:7783", text);
    return address_read_port(text, end + 2, port, error);
}

bool endpoint_check(const char *text, pt_error *error)
{
    char host[HOST_SIZE];
    uint16_t port;
    if (endpoint_bare(text) != text && !endpoint_has_scheme(text, "tcp") &&
        !endpoint_has_scheme(text, "ws"))
        return fail(error, "\"%s\" is not HOST:PORT, tcp://HOST:PORT or ws://HOST:PORT", text);
    return split(text, host, &port, error);
}

bool admin_address_check(const char *text, pt_error *error)
{
    char host[HOST_SIZE];
    uint16_t port;
    if (endpoint_has_scheme(text, "tcp"))
        return split(text, host, &port, error);
    if (endpoint_bare(text) != text)
        return fail(error, "an admin address is HOST:PORT or tcp://HOST:PORT, not \"%s\"", text);
    return address_split(text, host, &port, error);
}

bool endpoint_is_named(const char *text)
{
    return address_is_named(endpoint_bare(text));
}

bool endpoint_resolve(const char *text, endpoint *out, pt_error *error)
{
    char host[HOST_SIZE];
    uint16_t port;
    struct addrinfo *found;
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM,
                              .ai_flags = endpoint_is_named(text) ? 0 : AI_NUMERICHOST};
    if (!split(text, host, &port, error))
        return false;
    int cause = getaddrinfo(host, NULL, &wanted, &found);
    if (cause != 0)
        return fail(error, "cannot find the address of %s: %s", text, gai_strerror(cause));
    const struct addrinfo *best = found;
    for (const struct addrinfo *next = found->ai_next; next; next = next->ai_next)
        if (next->ai_family == AF_INET && best->ai_family != AF_INET)
            best = next;
    memset(out, 0, sizeof *out);
    memcpy(out, best->ai_addr, MIN(sizeof *out, best->ai_addrlen));
    freeaddrinfo(found);
    *(out->any.sa_family == AF_INET ? &out->v4.sin_port : &out->v6.sin6_port) = htons(port);
    return true;
}

/* Its four bytes, or NULL if it is truly IPv6. */
static const uint8_t *ipv4_of(const endpoint *where)
{
    if (where->any.sa_family == AF_INET)
        return (const uint8_t *)&where->v4.sin_addr;
    return IN6_IS_ADDR_V4MAPPED(&where->v6.sin6_addr) ? where->v6.sin6_addr.s6_addr + 12 : NULL;
}

void endpoint_format(const endpoint *where, char out[ADDRESS_SIZE])
{
    char host[INET6_ADDRSTRLEN] = "";
    const uint8_t *v4 = ipv4_of(where);
    unsigned port =
        ntohs(where->any.sa_family == AF_INET ? where->v4.sin_port : where->v6.sin6_port);
    inet_ntop(v4 ? AF_INET : AF_INET6, v4 ? v4 : where->v6.sin6_addr.s6_addr, host, sizeof host);
    snprintf(out, ADDRESS_SIZE, v4 ? "%s:%u" : "[%s]:%u", host, port);
}

bool endpoint_is_loopback(const endpoint *where)
{
    const uint8_t *v4 = ipv4_of(where);
    return v4 ? v4[0] == 127 : IN6_IS_ADDR_LOOPBACK(&where->v6.sin6_addr);
}
