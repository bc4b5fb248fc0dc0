/* Discovery's two messages, and its rules about who is told what. docs/spec/discovery-protocol.md
 * has the format. Only lan_socket.c touches a socket. */
#ifndef SESSION_DISCOVERY_LAN_H
#define SESSION_DISCOVERY_LAN_H

#include "net/address.h"
#include "peertop/discover.h"

enum {
    LAN_QUESTION_SIZE = 1024, /* the least for a question, and the most for an answer */
    LAN_MAX_DATAGRAM = 1472,
    LAN_NONCE_SIZE = 8,
    LAN_TRANSPORTS = 3, /* udp, tcp and ws, in that order */
    LAN_ANSWERS_PER_SECOND = 200,
    LAN_ANSWERS_PER_SOURCE = 20
};

/* The fact by which a console knows a found session for one that it is linked to. */
#define LAN_ID_FACT "lan_id"
enum { LAN_ID_SIZE = 9 };
void lan_id_format(uint32_t id, char out[LAN_ID_SIZE]);

typedef struct lan_nonce {
    uint8_t bytes[LAN_NONCE_SIZE];
} lan_nonce;

void lan_question_write(const lan_nonce *nonce, uint8_t out[LAN_QUESTION_SIZE]);
bool lan_question_read(const uint8_t *data, size_t size, lan_nonce *nonce);
/* The addresses in `about` are not used: `ports` has them, with a port of 0 for none, and a host of
 * 0 for every interface. Returns the size. */
size_t lan_answer_write(const lan_nonce *nonce, const pt_found *about,
                        const ENetAddress ports[LAN_TRANSPORTS], uint8_t out[LAN_QUESTION_SIZE]);
/* False unless it answers the question that had this nonce. */
bool lan_answer_read(const uint8_t *data, size_t size, const lan_nonce *nonce,
                     const ENetAddress *from, pt_found *out);

/* Loopback, private or link-local. */
bool lan_is_near(const ENetAddress *source);
/* What to tell `asker` of a listener that is bound to `bound`. The port is 0 if it is of no use. */
ENetAddress lan_offer(const char *bound, const ENetAddress *asker);
/* IP or IP:PORT. */
bool lan_address_parse(const char *text, ENetAddress *out, pt_error *error);

/* Who has been answered in the current second. Zeroed, nobody has. */
typedef struct lan_answer_limit {
    uint64_t began_ms;
    size_t count;
    uint32_t hosts[LAN_ANSWERS_PER_SECOND];
} lan_answer_limit;

/* Counts one answer, unless it would be too many. */
bool lan_answer_limit_take(lan_answer_limit *limit, uint32_t host, uint64_t now_ms);

#endif
