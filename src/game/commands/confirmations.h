/* Commands that have been sent, and wait for the game's packet that confirms or fails them. */
#ifndef GAME_COMMANDS_CONFIRMATIONS_H
#define GAME_COMMANDS_CONFIRMATIONS_H

#include "game/commands/sender.h"

typedef struct confirmations {
    const tracker *tracker;
    struct pending_command *pending;
} confirmations;

typedef struct sent_command {
    pt_id call;
    const game_command *command;
    const step *confirm; /* NULL if it waits only for a `fail` */
    const game_sender *sender;
    bool sent_to_players;
    const tracked_peer *target; /* may be NULL */
    scope *names;               /* as the command left them, for asked.NAME */
    char *success;              /* the answer if all goes well; freed by the confirmations */
} sent_command;

void confirmations_await(confirmations *self, const sent_command *sent);
/* For packet_in.on_confirmation, with the confirmations as `user`: adds an effect for each pending
 * command that the message confirms or fails. */
void confirmations_match(void *user, const layout *message, unsigned from, decoder *decoded);
/* After decoding: answers the commands whose effects were kept. */
void confirmations_complete(confirmations *self, const tracked_peer *source,
                            const decoder *decoded);
/* Answers the commands whose wait is over. */
void confirmations_expire(confirmations *self);
/* Answers every command as unconfirmed. `why` completes "it was sent, but". */
void confirmations_abandon(confirmations *self, const char *why);
void confirmations_close(confirmations *self);

#endif
