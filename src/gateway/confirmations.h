/* Commands that have been sent, and wait for the game's packet that confirms them. */
#ifndef GATEWAY_CONFIRMATIONS_H
#define GATEWAY_CONFIRMATIONS_H

#include "game/track/tracker.h"

typedef struct confirmations {
    const tracker *tracker;
    struct awaited *waiting; /* NULL at first */
} confirmations;

typedef struct sent_command {
    pt_id call;
    const step *confirm;
    const tracked_peer *target; /* may be NULL */
    scope *names;               /* as the command left them, for asked.NAME */
    uint64_t wait_ms;
    char *success; /* the answer once it is confirmed; it is taken */
} sent_command;

void confirmations_await(confirmations *self, const sent_command *sent);
/* While a packet is decoded: notes which waiting commands a message would confirm. */
void confirmations_match(confirmations *self, const layout *message, unsigned from, decoder *read);
/* Once it is decoded: ends the commands whose confirmation stood. */
void confirmations_complete(confirmations *self, const tracked_peer *source, const decoder *read);
/* Ends those whose confirmation is overdue. */
void confirmations_expire(confirmations *self);
void confirmations_close(confirmations *self);

#endif
