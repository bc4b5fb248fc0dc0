/* Resolves a command's PEER argument against the mirror, by the same rules as the session. */
#ifndef CONSOLE_COMMANDS_PEER_MATCH_H
#define CONSOLE_COMMANDS_PEER_MATCH_H

#include "mirror/mirror.h"
#include "wire/peer_ref.h"

/* Parses a PEER. It is case-sensitive if a present or departed peer has exactly that name. */
peer_ref peer_ref_in(const session_mirror *session, const char *argument);
/* Returns NULL unless the argument matches exactly one present peer. */
const mirror_peer *find_only_peer(const session_mirror *session, const char *argument);
/* Finds a departed peer: returns the latest event since the session started that gives the peer's
 * address, or NULL. */
const mirror_event *find_departed_peer(const session_mirror *session, const char *argument);
/* Fails if the PEER in `line` is ambiguous, because with the next words it spells another name. */
bool check_peer_unambiguous(const session_mirror *session, const words *line, pt_error *error);

#endif
