/* Tracks which version of each record a peer has, and what must still be sent to it. */
#ifndef SESSION_SERVER_REPLICATION_REPLICAS_H
#define SESSION_SERVER_REPLICATION_REPLICAS_H

#include "session/common/record_messages.h"
#include "session/server/core/state.h"

enum { MISMATCHES_TO_DIVERGE = 2 }; /* consecutive wrong hashes for one record */

/* Finds or creates the replica. If memory runs out, drops the peer and returns NULL. */
replica *replica_ensure(pt_session *session, server_peer *peer, server_record *record);
replica *replica_find(const server_peer *peer, pt_id record);
void replica_remove(replica *copy);
/* Moves it to the end of one of its peer's queues. A NULL queue takes it out of them all. */
void replica_queue(replica *copy, replica **queue);
void replica_mark_outdated(replica *copy);
void replica_acknowledge(server_peer *peer, record_head ack);
void replica_clear_mismatches(replica *copy);
/* Prefetches what serving the peer will read. With thousands of peers, none of it is cached. */
void replicas_prefetch(const server_peer *peer);
void replicas_release(pt_session *session, server_peer *peer);

#endif
