/* Finds the peer that a PEER argument names, and names a peer in a message. */
#ifndef AGENT_TABLES_PEER_NAMES_H
#define AGENT_TABLES_PEER_NAMES_H

#include "agent/core/state.h"

/* Returns NULL, with the reason, unless the text names exactly one present peer. */
const peer_row *peer_resolve(const pt_agent *agent, const char *text, pt_error *error);
/* The same, but the peer may also be one that left recently. */
const peer_row *peer_resolve_with_departed(const pt_agent *agent, const char *text,
                                           pt_error *error);
/* Fails if a command's PEER and the words after it could be the name of a peer other than `first`,
 * which may be NULL. `least` is how many arguments the command needs. */
bool peer_check_name_ends(const pt_agent *agent, const words *line, size_t least,
                          const peer_row *first, pt_error *error);
/* Appends "Mika (id:7)". */
void peer_describe(buffer *out, const peer_row *peer);

#endif
