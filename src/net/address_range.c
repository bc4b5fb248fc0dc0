#include "net/address_range.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/address_mask.h"
#include "base/util.h"

/* A caller's name is kept as an address in 100::/64, which RFC 6666 reserves for discarding. */
static const uint8_t name_prefix[8] = {0x01};

static bool parse_name(const char *text, address_range *out)
{
    size_t length = caller_name_length(text);
    if (!length || text[length])
        return false;
    *out = (address_range){.bits = RANGE_BITS};
    memcpy(out->ip, name_prefix, sizeof name_prefix);
    return sodium_hex2bin(out->ip + sizeof name_prefix, CALLER_NAME_DIGITS / 2,
                          text + strlen(CALLER_NAME_PREFIX), CALLER_NAME_DIGITS, NULL, NULL,
                          NULL) == 0;
}

bool address_range_is_name(const address_range *range)
{
    return range->bits == RANGE_BITS && memcmp(range->ip, name_prefix, sizeof name_prefix) == 0;
}

static bool is_number(const char *text, unsigned long most)
{
    return *text && !text[strspn(text, "0123456789")] && strtoul(text, NULL, 10) <= most;
}

/* Parses IP, [IP], IPv4:PORT or [IP]:PORT. */
static bool parse_host(const char *text, size_t size, socket_address *out)
{
    char host[ADDRESS_SIZE];
    if (size >= sizeof host)
        return false;
    memcpy(host, text, size);
    host[size] = '\0';
    char *colon = strrchr(host, ':');
    if (colon && (colon == strchr(host, ':') || colon[-1] == ']')) {
        if (!is_number(colon + 1, UINT16_MAX))
            return false;
        *colon = '\0';
        size = (size_t)(colon - host);
    }
    bool brackets = size > 2 && host[0] == '[' && host[size - 1] == ']';
    if (brackets)
        host[size - 1] = '\0';
    return socket_address_parse_ip(host + brackets, out);
}

static address_range masked(const uint8_t *ip, unsigned bits)
{
    address_range range = {.bits = (uint8_t)bits};
    memcpy(range.ip, ip, bits / 8);
    if (bits % 8)
        range.ip[bits / 8] = ip[bits / 8] & (uint8_t)(0xff00 >> bits % 8);
    return range;
}

bool address_range_parse_single(const char *text, address_range *out)
{
    socket_address address;
    if (text && parse_name(text, out))
        return true;
    if (!text || !parse_host(text, strlen(text), &address))
        return false;
    *out = masked(address.ip, RANGE_BITS);
    return true;
}

bool address_range_parse(const char *text, address_range *out, pt_error *error)
{
    const char *slash = text + strcspn(text, "/");
    socket_address address;
    if (parse_name(text, out))
        return true;
    if (!parse_host(text, (size_t)(slash - text), &address))
        return fail(error,
                    "\"%.64s\" is not an IP address or range, such as 203.0.113.7, 203.0.113.0/24 "
                    "or 2001:db8::/48",
                    text);
    unsigned skipped = address.is_ipv6 ? 0 : RANGE_IPV4_BITS;
    bool exact = socket_address_has_ipv4(&address) || socket_address_is_loopback(&address) ||
                 slash[-1] == ']';
    unsigned bits = exact ? RANGE_BITS : RANGE_IPV6_DEFAULT_BITS;
    if (*slash && !is_number(slash + 1, RANGE_BITS - skipped))
        return fail(error, "the prefix length in \"%.64s\" must be 0 to %u", text,
                    RANGE_BITS - skipped);
    if (*slash)
        bits = skipped + (unsigned)strtoul(slash + 1, NULL, 10);
    if (socket_address_has_ipv4(&address) && bits < RANGE_IPV4_BITS)
        return fail(error, "\"%.64s\" is IPv4-mapped, so its prefix length must be 96 to 128",
                    text);
    address_range single = masked(address.ip, RANGE_BITS);
    *out = *slash ? masked(address.ip, bits) : address_range_widen(&single, bits);
    return true;
}

static socket_address first_address(const address_range *range)
{
    socket_address address = {0};
    memcpy(address.ip, range->ip, sizeof address.ip);
    return address;
}

bool address_range_is_ipv4(const address_range *range)
{
    socket_address address = first_address(range);
    return socket_address_has_ipv4(&address);
}

void address_range_format(const address_range *range, char out[ADDRESS_SIZE])
{
    socket_address address = first_address(range);
    bool ipv4 = socket_address_has_ipv4(&address);
    char ip[ADDRESS_SIZE];
    socket_address_format_ip(&address, ip);
    if (address_range_is_name(range))
        snprintf(
            out, ADDRESS_SIZE, CALLER_NAME_PREFIX "%.16s",
            sodium_bin2hex(ip, sizeof ip, range->ip + sizeof name_prefix, CALLER_NAME_DIGITS / 2));
    else if (range->bits == RANGE_BITS)
        snprintf(out, ADDRESS_SIZE, ipv4 ? "%.45s" : "[%.45s]", ip);
    else
        snprintf(out, ADDRESS_SIZE, "%.45s/%d", ip, range->bits - (ipv4 ? RANGE_IPV4_BITS : 0));
}

bool address_range_is_too_wide(const address_range *range)
{
    return range->bits < (address_range_is_ipv4(range) ? RANGE_IPV4_BITS + 8 : 16);
}

address_range address_range_widen(const address_range *range, unsigned bits)
{
    return address_range_is_name(range) ? *range : masked(range->ip, bits);
}

bool address_range_contains(const address_range *outer, const address_range *inner)
{
    address_range widened = address_range_widen(inner, outer->bits);
    return outer->bits <= inner->bits && memcmp(&widened, outer, sizeof widened) == 0 &&
           address_range_is_ipv4(outer) == address_range_is_ipv4(inner);
}
