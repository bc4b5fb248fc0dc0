/* Divides a large session into parties, so that its traffic grows with the players and not with
 * their square. A party is a range of slots, and the records that only they observe. */
#ifndef SESSION_SERVER_REPLICATION_PARTIES_H
#define SESSION_SERVER_REPLICATION_PARTIES_H

#include "session/server/core/state.h"

bool parties_open(pt_session *session, const pt_session_config *config);
/* Picks the audience of a record whose type is PT_SEEN_BY_ALL. */
server_record **parties_choose(pt_session *session, int type, const server_peer *owner);
/* Gives a replica to each player of the party that is the record's audience. */
void parties_replicate(pt_session *session, server_record *record);
/* Call when a peer has taken its slot. Forms the parties if there are now enough players. */
void parties_add_player(pt_session *session, server_peer *peer);
void parties_merge_if_due(pt_session *session);

#endif
