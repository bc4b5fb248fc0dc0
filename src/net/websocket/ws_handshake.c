#include "net/websocket/ws_handshake.h"

#include <http_parser.h>
#include <nettle/sha1.h>
#include <nettle/version.h>
#include <sodium.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"

#define SWITCH_HEADERS "Upgrade: websocket\r\nConnection: Upgrade\r\n"

enum { NONCE_SIZE = 16, ACCEPT_SIZE = 29, VALUE_SIZE = 64 };
enum { UPGRADE, KEY, VERSION, ACCEPT, ORIGIN, FORWARDED, FORWARDED_FOR, HEADER_COUNT };

static const char *const header_names[HEADER_COUNT] = {[UPGRADE] = "Upgrade",
                                                       [KEY] = "Sec-WebSocket-Key",
                                                       [VERSION] = "Sec-WebSocket-Version",
                                                       [ACCEPT] = "Sec-WebSocket-Accept",
                                                       [ORIGIN] = "Origin",
                                                       [FORWARDED] = "Forwarded",
                                                       [FORWARDED_FOR] = "X-Forwarded-For"};

/* The head is parsed in one piece, so each name and each value comes whole. */
typedef struct headers {
    http_parser parser;
    size_t current;
    bool present[HEADER_COUNT];
    char values[HEADER_COUNT][VALUE_SIZE];
} headers;

static int on_name(http_parser *parser, const char *name, size_t size)
{
    headers *found = parser->data;
    found->current = HEADER_COUNT;
    for (size_t i = 0; i < HEADER_COUNT; i++) {
        if (strlen(header_names[i]) == size && ascii_ncasecmp(name, header_names[i], size) == 0) {
            found->current = i;
            found->present[i] = true;
        }
    }
    return 0;
}

static int on_value(http_parser *parser, const char *value, size_t size)
{
    headers *found = parser->data;
    while (size > 0 && (value[size - 1] == ' ' || value[size - 1] == '\t'))
        size--;
    if (found->current < HEADER_COUNT)
        text_clean(found->values[found->current], VALUE_SIZE, value, size);
    return 0;
}

/* False unless the head is well formed, and requests or grants a WebSocket upgrade. */
static bool read_head(const buffer *head, enum http_parser_type type, headers *found)
{
    static const http_parser_settings settings = {.on_header_field = on_name,
                                                  .on_header_value = on_value};
    *found = (headers){.current = HEADER_COUNT};
    http_parser_init(&found->parser, type);
    found->parser.data = found;
    size_t used = http_parser_execute(&found->parser, &settings, buffer_text(head), head->size);
    return used == head->size && found->parser.http_errno == HPE_OK && found->parser.upgrade &&
           list_find(found->values[UPGRADE], "websocket") >= 0;
}

static const char *accept_value(const char *key, char out[ACCEPT_SIZE])
{
    static const char suffix[] = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"; /* RFC 6455 */
    struct sha1_ctx hash;
    uint8_t digest[SHA1_DIGEST_SIZE];
    sha1_init(&hash);
    sha1_update(&hash, strlen(key), (const uint8_t *)key);
    sha1_update(&hash, strlen(suffix), (const uint8_t *)suffix);
#if NETTLE_VERSION_MAJOR >= 4
    sha1_digest(&hash, digest);
#else
    sha1_digest(&hash, sizeof digest, digest);
#endif
    return sodium_bin2base64(out, ACCEPT_SIZE, digest, sizeof digest,
                             sodium_base64_VARIANT_ORIGINAL);
}

void ws_handshake_request(buffer *out, const char *host, char key[WS_HANDSHAKE_KEY_SIZE])
{
    uint8_t nonce[NONCE_SIZE];
    randombytes_buf(nonce, sizeof nonce);
    sodium_bin2base64(key, WS_HANDSHAKE_KEY_SIZE, nonce, sizeof nonce,
                      sodium_base64_VARIANT_ORIGINAL);
    buffer_printf(out,
                  "GET / HTTP/1.1\r\nHost: %s\r\n" SWITCH_HEADERS
                  "Sec-WebSocket-Key: %s\r\nSec-WebSocket-Version: 13\r\n\r\n",
                  host, key);
}

static bool refuse(buffer *out, const char *status, const char *why)
{
    buffer_printf(out,
                  "HTTP/1.1 %s\r\nConnection: close\r\nSec-WebSocket-Version: 13\r\n"
                  "Content-Type: text/plain\r\nContent-Length: %zu\r\n\r\n%s\n",
                  status, strlen(why) + 1, why);
    return false;
}

bool ws_handshake_answer(buffer *out, const buffer *head, bool *proxied)
{
    headers found;
    char expected[ACCEPT_SIZE];
    if (head->size > WS_HANDSHAKE_MAX_HEAD)
        return refuse(out, "431 Request Header Fields Too Large", "The request is over 8 KiB.");
    if (!read_head(head, HTTP_REQUEST, &found) || found.parser.method != HTTP_GET)
        return refuse(out, "400 Bad Request", "This port takes a game's players, by WebSocket.");
    if (strcmp(found.values[VERSION], "13") != 0)
        return refuse(out, "426 Upgrade Required", "Sec-WebSocket-Version must be 13.");
    if (strlen(found.values[KEY]) != WS_HANDSHAKE_KEY_SIZE - 1)
        return refuse(out, "400 Bad Request", "Sec-WebSocket-Key must be 16 bytes in base64.");
    *proxied = found.present[ORIGIN] || found.present[FORWARDED] || found.present[FORWARDED_FOR];
    buffer_printf(out,
                  "HTTP/1.1 101 Switching Protocols\r\n" SWITCH_HEADERS
                  "Sec-WebSocket-Accept: %s\r\n\r\n",
                  accept_value(found.values[KEY], expected));
    return true;
}

bool ws_handshake_accepted(const buffer *head, const char key[WS_HANDSHAKE_KEY_SIZE])
{
    headers found;
    char expected[ACCEPT_SIZE];
    return head->size <= WS_HANDSHAKE_MAX_HEAD && read_head(head, HTTP_RESPONSE, &found) &&
           found.parser.status_code == HTTP_STATUS_SWITCHING_PROTOCOLS &&
           strcmp(found.values[ACCEPT], accept_value(key, expected)) == 0;
}
