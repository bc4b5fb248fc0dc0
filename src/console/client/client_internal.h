/* What the two files of the client share. */
#ifndef CONSOLE_CLIENT_CLIENT_INTERNAL_H
#define CONSOLE_CLIENT_CLIENT_INTERNAL_H

#include "console/client/client.h"
#include "net/dns.h"
#include "net/noise_conn.h"

enum { MAX_PENDING = 128 };

typedef enum phase {
    WAITING,
    READING_ADDRESS, /* of one of the user's own sessions */
    LOOKING_UP,
    DIALLING,
    GREETING,
    READING_KEYS, /* of those, in case this is one */
    INTRODUCING,
    ATTACHED,
    REFUSED
} phase;

typedef struct pending {
    uint64_t number, incarnation;
    bool cut_off; /* reported as unknown */
} pending;

struct client {
    target where;
    client_config config;
    key_pair key;
    uint8_t id[ADMIN_CLIENT_ID_SIZE];
    uint8_t session_key[KEY_SIZE];
    session_mirror *mirror;

    phase phase;
    unsigned failures; /* attempts since it was last attached */
    dns_lookup *finding;
    workqueue reading; /* for own_sessions_read() */
    transport *network;
    noise_conn link;
    uint64_t now_ms, heard_ms, active_ms, retry_ms, acked_ms;
    uint64_t received_bytes, acked_bytes;
    bool troubled, faulted;
    pt_error trouble;

    uint64_t last_request;
    pending pending[MAX_PENDING];
    size_t pending_count;
    watch_list shown_records, shown_peers;

    uint8_t incoming[NOISE_MAX_MESSAGE];
    uint8_t outgoing[ADMIN_MAX_FRAME];
};

/* Ends this attempt, for the reason in `trouble`. The transport goes in client_update(). */
void client_hang_up(client *self, phase next);

#define give_up(self, next, ...)                                                                   \
    (error_set(&(self)->trouble, __VA_ARGS__), client_hang_up(self, next))

/* For a session that has sent what it must not. */
#define drop(self, ...) ((self)->faulted = true, give_up(self, WAITING, __VA_ARGS__))

void client_send_hello(client *self);
/* Takes a decrypted frame that came after the handshake. */
void client_take_frame(client *self, pt_reader *frame);
/* Tells the session how much has arrived, if that is due. */
void client_acknowledge(client *self);
/* Reports each request that has no answer yet as unknown, once. */
void client_report_cut_off(client *self);

#endif
