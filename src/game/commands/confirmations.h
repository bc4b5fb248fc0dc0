/* Commands that have been sent, and wait for the game's packet that confirms them. */
#ifndef GAME_COMMANDS_CONFIRMATIONS_H
#define GAME_COMMANDS_CONFIRMATIONS_H

#include "game/track/tracker.h"

typedef struct confirmations {
    const tracker *tracker;
    struct pending_command *pending;
} confirmations;

typedef struct sent_command {
    pt_id call;
    const step *confirm;
    const tracked_peer *target; /* may be NULL */
    scope *names;               /* as the command left them, for asked.NAME */
    uint64_t wait_ms;
    char *success; /* the answer once it is confirmed; freed by the confirmations */
} sent_command;

void confirmations_await(confirmations *self, const sent_command *sent);
/* For packet_in.on_confirmation, with the confirmations as `user`: adds an effect for each pending
 * command that the message confirms. */
void confirmations_match(void *user, const layout *message, unsigned from, decoder *decoded);
/* After decoding: answers the commands whose confirming effects were kept. */
void confirmations_complete(confirmations *self, const tracked_peer *source,
                            const decoder *decoded);
/* Answers as unconfirmed the commands whose wait is over. */
void confirmations_expire(confirmations *self);
void confirmations_close(confirmations *self);

#endif
