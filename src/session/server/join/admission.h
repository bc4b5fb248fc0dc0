/* Decides whether a connection becomes a player, and in which slot. */
#ifndef SESSION_SERVER_JOIN_ADMISSION_H
#define SESSION_SERVER_JOIN_ADMISSION_H

#include "session/server/core/state.h"
#include "wire/message.h"

void admission_set_host_token(pt_session *session, const char *token);
void admission_set_name(server_peer *peer, const char *name);
/* Checks bans, versions, mods and the slot. False if the peer is refused or the hello malformed. */
bool admission_check_hello(pt_session *session, server_peer *peer, message *hello);
/* Call after the hello and any login. Asks the game, if it has a check, or else admits the peer. */
void admission_proceed(pt_session *session, server_peer *peer);
/* Call when the game's check has passed. Bans and the slot are checked again. */
void admission_accept(pt_session *session, server_peer *peer);

#endif
