#include "session/discovery/lan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/util.h"
#include "wire/message.h"

/* These numbers are part of the wire format. */
enum { VERSION = 1 };
enum { QUESTION = 0x7071, ANSWER = 0x7061 };
enum {
    KEY_VERSION,
    KEY_NONCE,
    KEY_PADDING,
    KEY_ID,
    KEY_NAME,
    KEY_PLAYERS,
    KEY_MAX_PLAYERS,
    KEY_LOGIN,
    KEY_BUILD,
    KEY_CONTENT,
    KEY_MOD,
    KEY_MAP,
    KEY_GAMEMODE,
    KEY_PORTS,                             /* one for each transport */
    KEY_HOSTS = KEY_PORTS + LAN_TRANSPORTS /* likewise */
};

enum { PADDING_HEAD_SIZE = 4, ANSWER_OVERHEAD = 128 };
_Static_assert(PT_MAX_NAME + 5 * PT_FOUND_TEXT_SIZE + ANSWER_OVERHEAD <= LAN_QUESTION_SIZE,
               "the longest answer must fit in the shortest question");

void lan_id_format(uint32_t id, char out[LAN_ID_SIZE])
{
    snprintf(out, LAN_ID_SIZE, "%08" PRIx32, id);
}

static draft begin(pt_writer *writer, unsigned type, const lan_nonce *nonce)
{
    draft out = message_begin(writer, type);
    put_uint(out, KEY_VERSION, VERSION);
    put_bytes(out, KEY_NONCE, nonce->bytes, sizeof nonce->bytes);
    return out;
}

static bool open_message(const uint8_t *data, size_t size, unsigned type, message *in,
                         lan_nonce *nonce)
{
    pt_reader reader = pt_reader_over(data, size);
    if (!message_read(&reader, in) || reader.size != 0 || in->type != type)
        return false;
    return get_bytes(in, KEY_NONCE, nonce->bytes, sizeof nonce->bytes);
}

void lan_question_write(const lan_nonce *nonce, uint8_t out[LAN_QUESTION_SIZE])
{
    static const uint8_t zeros[LAN_QUESTION_SIZE];
    pt_writer writer = pt_writer_over(out, LAN_QUESTION_SIZE);
    draft question = begin(&writer, QUESTION, nonce);
    put_bytes(question, KEY_PADDING, zeros, LAN_QUESTION_SIZE - writer.size - PADDING_HEAD_SIZE);
}

/* A question's version is the highest that the asker reads, so a later one is answered too. */
bool lan_question_read(const uint8_t *data, size_t size, lan_nonce *nonce)
{
    message in;
    if (size < LAN_QUESTION_SIZE || !open_message(data, size, QUESTION, &in, nonce))
        return false;
    return get_uint(&in, KEY_VERSION) >= VERSION;
}

static void put_unless_empty(draft out, unsigned key, const char *text)
{
    put_text(out, key, *text ? text : NULL);
}

size_t lan_answer_write(const lan_nonce *nonce, const pt_found *about,
                        const ENetAddress ports[LAN_TRANSPORTS], uint8_t out[LAN_QUESTION_SIZE])
{
    pt_writer writer = pt_writer_over(out, LAN_QUESTION_SIZE);
    draft answer = begin(&writer, ANSWER, nonce);
    put_uint(answer, KEY_ID, about->id);
    put_text(answer, KEY_NAME, about->name);
    put_uint(answer, KEY_PLAYERS, about->players);
    put_uint(answer, KEY_MAX_PLAYERS, about->max_players);
    put_bool(answer, KEY_LOGIN, about->login);
    put_unless_empty(answer, KEY_BUILD, about->build);
    put_unless_empty(answer, KEY_CONTENT, about->content);
    put_unless_empty(answer, KEY_MOD, about->mod);
    put_unless_empty(answer, KEY_MAP, about->map);
    put_unless_empty(answer, KEY_GAMEMODE, about->gamemode);
    for (unsigned i = 0; i < LAN_TRANSPORTS; i++) {
        if (ports[i].port)
            put_uint(answer, KEY_PORTS + i, ports[i].port);
        if (ports[i].port && ports[i].host != ENET_HOST_ANY)
            put_bytes(answer, KEY_HOSTS + i, &ports[i].host, sizeof ports[i].host);
    }
    return writer.size;
}

static uint32_t get_required(message *in, unsigned key, uint32_t most)
{
    uint64_t number = get_uint(in, key);
    in->failed |= !message_has(in, key) || number > most;
    return (uint32_t)number;
}

/* An answer from another machine must not direct a player to the player's own loopback. */
static void get_address(message *in, unsigned transport, const ENetAddress *from,
                        char out[PT_FOUND_ADDRESS_SIZE])
{
    if (!message_has(in, KEY_PORTS + transport))
        return;
    ENetAddress at = {.host = from->host,
                      .port = (uint16_t)get_required(in, KEY_PORTS + transport, UINT16_MAX)};
    if (message_has(in, KEY_HOSTS + transport) &&
        !get_bytes(in, KEY_HOSTS + transport, &at.host, sizeof at.host))
        in->failed = true;
    in->failed |= !at.port || at.host == ENET_HOST_ANY ||
                  (address_is_loopback(&at) && !address_is_loopback(from));
    char text[ADDRESS_SIZE];
    address_format(&at, text);
    text_copy(out, PT_FOUND_ADDRESS_SIZE, text);
}

bool lan_answer_read(const uint8_t *data, size_t size, const lan_nonce *nonce,
                     const ENetAddress *from, pt_found *out)
{
    message in;
    lan_nonce echoed;
    if (size > LAN_QUESTION_SIZE || !open_message(data, size, ANSWER, &in, &echoed) ||
        memcmp(echoed.bytes, nonce->bytes, LAN_NONCE_SIZE) != 0 ||
        get_uint(&in, KEY_VERSION) != VERSION)
        return false;
    char source[ADDRESS_SIZE];
    *out = (pt_found){0};
    address_format(from, source);
    text_clean(out->host, sizeof out->host, source, strcspn(source, ":"));
    out->id = get_required(&in, KEY_ID, UINT32_MAX);
    out->players = get_required(&in, KEY_PLAYERS, UINT32_MAX);
    out->max_players = get_required(&in, KEY_MAX_PLAYERS, UINT32_MAX);
    out->login = get_bool(&in, KEY_LOGIN);
    get_text(&in, KEY_NAME, out->name, sizeof out->name);
    get_text(&in, KEY_BUILD, out->build, sizeof out->build);
    get_text(&in, KEY_CONTENT, out->content, sizeof out->content);
    get_text(&in, KEY_MOD, out->mod, sizeof out->mod);
    get_text(&in, KEY_MAP, out->map, sizeof out->map);
    get_text(&in, KEY_GAMEMODE, out->gamemode, sizeof out->gamemode);
    get_address(&in, 0, from, out->udp);
    get_address(&in, 1, from, out->tcp);
    get_address(&in, 2, from, out->ws);
    return message_ok(&in) && out->name[0] && (out->udp[0] || out->tcp[0] || out->ws[0]);
}

bool lan_is_local(const ENetAddress *source)
{
    static const struct {
        uint32_t first;
        unsigned bits;
    } ranges[] = {
        {.first = 0x7f000000, .bits = 8},  /* 127/8 */
        {.first = 0x0a000000, .bits = 8},  /* 10/8 */
        {.first = 0xac100000, .bits = 12}, /* 172.16/12 */
        {.first = 0xc0a80000, .bits = 16}, /* 192.168/16 */
        {.first = 0xa9fe0000, .bits = 16}, /* 169.254/16 */
    };
    uint32_t host = ENET_NET_TO_HOST_32(source->host);
    for (size_t i = 0; i < COUNT(ranges); i++)
        if ((host ^ ranges[i].first) >> (32 - ranges[i].bits) == 0)
            return true;
    return false;
}

/* An IPv6 listener is reachable over IPv4 only if it is bound to every interface. */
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

bool lan_answer_limit_take(lan_answer_limit *limit, uint32_t host, uint64_t now_ms)
{
    if (limit->count == 0 || now_ms - limit->began_ms >= 1000) {
        limit->began_ms = now_ms;
        limit->count = 0;
    }
    size_t own = 0;
    for (size_t i = 0; i < limit->count; i++)
        own += limit->hosts[i] == host;
    if (own >= LAN_ANSWERS_PER_SOURCE || limit->count >= LAN_ANSWERS_PER_SECOND)
        return false;
    limit->hosts[limit->count++] = host;
    return true;
}
