/* Whom a command's PEER argument means, by the session's own rules. */
#ifndef CONSOLE_COMMANDS_PEER_MATCH_H
#define CONSOLE_COMMANDS_PEER_MATCH_H

#include "mirror/mirror.h"
#include "wire/peer_ref.h"

/* Case matters if anyone who is here, or has left, has the name just as it was typed. */
peer_ref peer_ref_in(const session_mirror *session, const char *argument);
/* NULL unless it names exactly one of those who are here. */
const mirror_peer *find_only_peer(const session_mirror *session, const char *argument);
/* The latest event of this run of the session that gives the address of a peer who has left; NULL
 * if there is none. */
const mirror_event *find_leaver(const session_mirror *session, const char *argument);
/* Fails if the PEER of a command's `line` could go on into the words after it. */
bool check_name_ends(const session_mirror *session, const words *line, pt_error *error);

#endif
