/* Player slots: finding one, and what changes when a player takes, resumes or leaves it. */
#ifndef SESSION_SERVER_JOIN_SLOTS_H
#define SESSION_SERVER_JOIN_SLOTS_H

#include "session/server/core/state.h"
#include "wire/message.h"

/* A NULL peer frees the slot. */
void slots_set(pt_session *session, int32_t slot, server_peer *peer);
/* Returns `max_peers` if no slot from `least` up is free. */
uint32_t slots_lowest_free(const pt_session *session, uint32_t least);
/* The connected remote player that has the hello's resume token, or 0. */
pt_id slots_find_by_token(const pt_session *session, message *hello);
void slots_admit(pt_session *session, server_peer *peer, int32_t slot);
/* Moves the slot and records of `old` to `peer`, and drops `old`. */
void slots_resume(pt_session *session, server_peer *peer, server_peer *old);
/* Call for an admitted peer that has been dropped. */
void slots_vacate(pt_session *session, server_peer *peer);

#endif
