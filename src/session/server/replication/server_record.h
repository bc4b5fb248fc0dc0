/* The server's authoritative copy of each record: its values, versions, hashes and observers. */
#ifndef SESSION_SERVER_REPLICATION_SERVER_RECORD_H
#define SESSION_SERVER_REPLICATION_SERVER_RECORD_H

#include "session/server/core/state.h"

/* An `id` of 0 takes the next free one. NULL for a bad type or value, or if there is no room. */
server_record *server_record_add(pt_session *session, pt_id id, int type, server_peer *owner,
                                 const pt_value *values);
/* Finds any record. The first one that `peer` owns is found without a hash lookup. */
server_record *server_record_find(const pt_session *session, const server_peer *peer, pt_id id);
bool server_record_write(pt_session *session, server_record *record, size_t field, pt_value value);
void server_record_set_owner(pt_session *session, server_record *record, server_peer *owner);
void server_record_remove(pt_session *session, server_record *record);
/* False if that version is not in the history. */
bool server_record_hash_at(const server_record *record, uint64_t version, uint32_t *hash);
/* Gives each changed record its new version, and queues it for its observers. */
void server_record_commit_all(pt_session *session);

#endif
