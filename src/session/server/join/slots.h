/* Player slots: finding one, and what changes when a player takes, resumes or leaves it. */
#ifndef SESSION_SERVER_JOIN_SLOTS_H
#define SESSION_SERVER_JOIN_SLOTS_H

#include "session/server/core/state.h"

/* A NULL peer frees the slot. */
void slots_set(pt_session *session, int32_t slot, server_peer *peer);
/* Returns `max_peers` if no slot from `least` up is free. */
uint32_t slots_lowest_free(const pt_session *session, uint32_t least);
const server_peer *slots_find_by_token(const pt_session *session, const char token[PT_TOKEN_SIZE]);
void slots_admit(pt_session *session, server_peer *peer, int32_t slot);
/* Moves the slot and records of `old` to `peer`, and drops `old`. */
void slots_resume(pt_session *session, server_peer *peer, server_peer *old);
/* Call for an admitted peer that has been dropped. */
void slots_vacate(pt_session *session, server_peer *peer);

#endif
