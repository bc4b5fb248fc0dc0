/* Infers that the server has dropped a connection. ENet sends nothing when it times a peer out or
 * resets it, so this waits for the datagram that a server that still had it would have sent. */
#ifndef FOLLOW_PROTOCOL_DEPARTURE_H
#define FOLLOW_PROTOCOL_DEPARTURE_H

#include "net/enet/datagram.h"

typedef enum departure_cause {
    DEPARTURE_TIMED_OUT, /* the player stopped acknowledging, and the server stopped resending */
    DEPARTURE_FORGOTTEN, /* the server stopped answering it */
    DEPARTURE_UNSEEN     /* it ended while datagrams were being missed */
} departure_cause;

/* A reliable command of the server's that the player has not acknowledged. */
typedef struct pending_command {
    uint32_t key;     /* its channel and sequence number */
    uint32_t wait_ms; /* between its last two transmissions; 0 if it has had one */
    uint64_t first_ms, last_ms;
} pending_command;

typedef struct departure_watch {
    uint64_t server_ms, player_ms; /* each one's last datagram */
    uint64_t acknowledged_ms;      /* the player's last acknowledgement */
    uint64_t asked_ms;    /* since when the player has waited for an acknowledgement, or 0 */
    uint64_t answered_ms; /* the server's first acknowledgement since `player_ms`, or 0 */
    /* If the server has not sent since we missed datagrams, the time by which it must; else 0. */
    uint64_t gap_ends_ms;
    bool answers_another; /* the server keeps acknowledging datagrams that are not this player's */
    size_t pending_count;
    pending_command pending[64]; /* when it is full, newer commands are left out */
} departure_watch;

void departure_start(departure_watch *self, uint64_t now_ms);
void departure_note_gap(departure_watch *self, uint64_t now_ms);
void departure_note_datagram(departure_watch *self, bool from_player, uint64_t now_ms);
/* Call this next, for each of that datagram's commands. NULL if they could not be read. */
void departure_note_command(departure_watch *self, bool from_player,
                            const datagram_command *command);
bool departure_awaits(const departure_watch *self, const datagram_ack *ack);
/* `served_ms` is the last time that the server is known to have been serving its socket. With
 * `may_be_player`, the link may have lost a datagram between us and the server. */
bool departure_is_certain(const departure_watch *self, uint64_t served_ms, bool may_be_player);
/* The cause, given that the server has dropped the connection. */
departure_cause departure_why(const departure_watch *self);

#endif
