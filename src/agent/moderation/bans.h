/* The bans in force, and their enforcement through the game's own `kick` command. */
#ifndef AGENT_MODERATION_BANS_H
#define AGENT_MODERATION_BANS_H

#include "agent/tables/stored_rows.h"

/* What a peer can be banned by. Either may be "". */
typedef struct ban_identity {
    char address[PT_MAX_NAME + 1];
    char account[PT_MAX_TEXT + 1];
} ban_identity;

ban_identity ban_identity_of(const peer_row *peer);
/* False for the account "". */
bool peer_holds_account(const peer_row *peer, const char *account);

/* Puts every ban of the store in force. */
bool bans_load(pt_agent *agent, pt_error *error);
/* Puts one stored ban in force. NULL if its id is taken or memory runs out. */
const stored_row *bans_add(pt_agent *agent, const json_t *stored);
/* Returns the longest-lasting ban of the address or the account, or NULL. Either may be "". */
const stored_row *bans_find(const pt_agent *agent, const char *address, const char *account);
void bans_expire(pt_agent *agent);
/* Checks the queued peers, and kicks those that are banned. */
void bans_enforce(pt_agent *agent);
/* Applies a new ban of the peer `named`. Peers that hold its account are queued for bans_enforce();
 * other connected peers stay, even at its address. Returns the peer whose kick will answer the
 * admin, or NULL. */
peer_row *bans_select_peers_to_kick(pt_agent *agent, const stored_row *ban, pt_id named);
/* Returns the host if banning `named` would remove it, or if `named` is an earlier connection of
 * the host's. Otherwise NULL. */
const peer_row *bans_affected_host(const pt_agent *agent, const peer_row *named);
void ban_message_for_player(const stored_row *ban, pt_error *out);
bool bans_can_kick(const pt_agent *agent);
/* Runs the game's kick, which must exist. `call_id` is the call that it must answer, or 0. */
void bans_kick(pt_agent *agent, peer_row *peer, pt_id call_id, const char *admin,
               const char *reason);

#endif
