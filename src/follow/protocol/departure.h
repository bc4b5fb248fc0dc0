/* Infers that the server has dropped a connection. ENet sends nothing when it times a peer out or
 * resets it, so this waits for the datagram that a server that still had it would have sent. */
#ifndef FOLLOW_PROTOCOL_DEPARTURE_H
#define FOLLOW_PROTOCOL_DEPARTURE_H

#include "net/enet/datagram.h"

typedef enum departure_cause {
    DEPARTURE_NONE,
    DEPARTURE_TIMED_OUT, /* the player stopped acknowledging, and the server stopped resending */
    DEPARTURE_FORGOTTEN, /* the server stopped answering it */
    DEPARTURE_UNSEEN     /* it ended while datagrams were being missed */
} departure_cause;

typedef struct departure_watch {
    uint64_t server_ms, player_ms; /* each one's last datagram */
    bool after_gap;                /* the server has not sent since we missed datagrams */
    uint64_t asked_ms; /* since when the player has waited for an acknowledgement, or 0 */
    /* The server's first command since the player's last acknowledgement. */
    struct {
        uint64_t first_ms, second_ms, last_ms; /* its transmissions; 0 if there is none */
        uint8_t channel;
        uint16_t sequence;
    } unanswered;
} departure_watch;

/* A watch that starts now. */
departure_watch departure_start(uint64_t now_ms, bool after_gap);
void departure_note_datagram(departure_watch *self, bool from_player, uint64_t now_ms);
/* Call this next, for each of that datagram's commands. NULL if they could not be read. */
void departure_note_command(departure_watch *self, bool from_player,
                            const datagram_command *command);
/* `served_ms` is the last time that the server is known to have been serving its socket. */
departure_cause departure_check(const departure_watch *self, uint64_t served_ms);

#endif
