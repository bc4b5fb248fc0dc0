/* The bans in force, and keeping the banned out. The game's own kick does the removing. What the
 * rest of the agent calls is in state.h; this is what the ban commands need. */
#ifndef AGENT_MODERATION_BANS_H
#define AGENT_MODERATION_BANS_H

#include "agent/core/state.h"

/* What a peer can be banned by. Either may be "". */
typedef struct ban_identity {
    char address[PT_MAX_NAME + 1];
    char account[PT_MAX_TEXT + 1];
} ban_identity;

ban_identity ban_identity_of(const peer_row *peer);
/* False for the account "". */
bool peer_holds_account(const peer_row *peer, const char *account);

/* Puts a stored ban in force. NULL if its id is taken or memory runs out. */
const stored_row *bans_add(pt_agent *agent, const json_t *stored);
/* Those who are already in stay, even if they share the address, unless they hold the account:
 * bans_enforce() sees to those. Gives the peer whose kick answers the admin, or NULL. */
peer_row *bans_mark_for_removal(pt_agent *agent, const stored_row *ban, pt_id named);
void ban_message_for_player(const stored_row *ban, pt_error *out);
bool bans_can_kick(const pt_agent *agent);
/* Runs the game's kick, which it must have. `call_id` is the call that it must answer, or 0. */
void bans_kick(pt_agent *agent, peer_row *peer, pt_id call_id, const char *admin,
               const char *reason);

/* In ban_change.c. As store_ban(), but a player who is banned already has that ban changed. Then
 * `args` becomes the changed ban. */
bool store_ban_or_change(store *files, json_t *args, pt_error *error);

/* In ban_commands.c. Declares "ban" and "unban". */
bool ban_commands_add(pt_agent *agent, pt_error *error);

#endif
