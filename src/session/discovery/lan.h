/* Encodes LAN discovery's question and answer, and decides who is answered.
 * docs/spec/discovery-protocol.md has the format. */
#ifndef SESSION_DISCOVERY_LAN_H
#define SESSION_DISCOVERY_LAN_H

#include "net/address.h"
#include "peertop/discover.h"

enum {
    LAN_QUESTION_SIZE = 1024, /* the minimum for a question, and the maximum for an answer */
    LAN_MAX_DATAGRAM = 1472,
    LAN_NONCE_SIZE = 8,
    LAN_TRANSPORTS = 3, /* udp, tcp and ws, in that order */
    LAN_ANSWERS_PER_SECOND = 200,
    LAN_ANSWERS_PER_SOURCE = 20
};

/* The agent fact that lets a console match a discovered session to one it is connected to. */
#define LAN_ID_FACT "lan_id"
enum { LAN_ID_SIZE = 9 };
void lan_id_format(uint32_t id, char out[LAN_ID_SIZE]);

typedef struct lan_nonce {
    uint8_t bytes[LAN_NONCE_SIZE];
} lan_nonce;

void lan_question_write(const lan_nonce *nonce, uint8_t out[LAN_QUESTION_SIZE]);
bool lan_question_read(const uint8_t *data, size_t size, lan_nonce *nonce);
/* Returns the answer's size. The addresses come from `ports`, not `about`: port 0 means no
 * listener, and host 0 means every interface. */
size_t lan_answer_write(const lan_nonce *nonce, const pt_found *about,
                        const ENetAddress ports[LAN_TRANSPORTS], uint8_t out[LAN_QUESTION_SIZE]);
/* False unless it answers the question that had this nonce. */
bool lan_answer_read(const uint8_t *data, size_t size, const lan_nonce *nonce,
                     const ENetAddress *from, pt_found *out);

/* True for a loopback, private or link-local address. */
bool lan_is_local(const ENetAddress *source);
/* The address to advertise for a listener bound to `bound`. Port 0 if `asker` cannot reach it. */
ENetAddress lan_offer(const char *bound, const ENetAddress *asker);
/* Parses IP or IP:PORT. */
bool lan_address_parse(const char *text, ENetAddress *out, pt_error *error);

/* The hosts answered in the current second. Zero it to initialise. */
typedef struct lan_answer_limit {
    uint64_t began_ms;
    size_t count;
    uint32_t hosts[LAN_ANSWERS_PER_SECOND];
} lan_answer_limit;

/* Counts one answer. False if that would exceed a limit. */
bool lan_answer_limit_take(lan_answer_limit *limit, uint32_t host, uint64_t now_ms);

#endif
