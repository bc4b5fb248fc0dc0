/* The client's state, shared by client.c, client_messages.c and connection.c. */
#ifndef CONSOLE_CLIENT_CLIENT_INTERNAL_H
#define CONSOLE_CLIENT_CLIENT_INTERNAL_H

#include "console/client/client.h"
#include "net/dns.h"
#include "net/noise_conn.h"

enum { MAX_PENDING = 128 };

typedef enum phase {
    WAITING,
    READING_ADDRESS, /* from the folder of one of the user's own sessions */
    LOOKING_UP,
    DIALLING,
    HANDSHAKING,
    READING_KEYS, /* of the user's own sessions, in case this is one of them */
    AUTHENTICATING,
    CONNECTED,
    REFUSED
} phase;

typedef struct pending {
    uint64_t number, incarnation;
    bool cut_off; /* its result has been reported as unknown */
} pending;

struct client {
    target where;
    client_config config;
    key_pair key;
    uint8_t id[ADMIN_CLIENT_ID_SIZE];
    uint8_t session_key[KEY_SIZE];
    session_mirror *mirror;

    phase phase;
    unsigned failures; /* failed attempts since it was last connected */
    dns_lookup *lookup;
    workqueue reading; /* for own_sessions_read() */
    transport *network;
    noise_conn channel;
    uint64_t now_ms, heard_ms, active_ms, retry_ms, acked_ms;
    uint64_t received_bytes, acked_bytes;
    bool troubled, faulted;
    pt_error trouble;

    uint64_t last_request;
    pending pending[MAX_PENDING];
    size_t pending_count;
    focus_list shown_records, shown_peers;

    uint8_t incoming[NOISE_MAX_MESSAGE];
    uint8_t outgoing[ADMIN_MAX_FRAME];
};

#endif
