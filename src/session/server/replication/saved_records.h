/* Records outside a running session: saved, or restored and waiting for their owner to join. */
#ifndef SESSION_SERVER_REPLICATION_SAVED_RECORDS_H
#define SESSION_SERVER_REPLICATION_SAVED_RECORDS_H

#include "session/server/core/state.h"

/* Peer ids mean nothing to another session, so an owner is saved by name, or as the host. */
typedef struct saved_record {
    struct saved_record *prev, *next;
    pt_id id;
    int type;
    bool shared; /* with everyone, or with a party */
    bool observers_chosen, is_player_record, owned_by_host;
    char *owner; /* NULL if the server owns it */
    size_t count;
    pt_value values[];
} saved_record;

/* Appends a copy of `like` that owns its text. False if memory runs out. */
bool saved_records_append(saved_record **list, const saved_record *like, const pt_value *values);
void saved_records_remove(saved_record **list, saved_record *record);
/* Adds the record to the session. An `id` of 0 takes a new one. */
bool saved_records_restore(pt_session *session, const saved_record *saved, pt_id id,
                           server_peer *owner);
/* Gives a new player the restored records that were waiting for it. */
void saved_records_claim(pt_session *session, server_peer *peer);
void saved_records_discard(pt_session *session, bool only_per_room);

#endif
