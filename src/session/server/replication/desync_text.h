/* Describes a desync in words, and reports it to consoles and to the game. */
#ifndef SESSION_SERVER_REPLICATION_DESYNC_TEXT_H
#define SESSION_SERVER_REPLICATION_DESYNC_TEXT_H

#include "session/server/core/state.h"

void desync_text_report(pt_session *session, server_peer *peer, pt_desync found);

#endif
