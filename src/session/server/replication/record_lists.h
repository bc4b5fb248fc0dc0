/* Maintains the lists that a record is in: its audience's, and the session's changed records. */
#ifndef SESSION_SERVER_REPLICATION_RECORD_LISTS_H
#define SESSION_SERVER_REPLICATION_RECORD_LISTS_H

#include <utlist.h>

#include "session/server/core/state.h"

static inline void record_queue_commit(pt_session *session, server_record *record)
{
    if (!record->values_changed && !record->observers_changed)
        DL_APPEND2(session->changed, record, prev_changed, next_changed);
}

static inline void record_mark_observers_changed(pt_session *session, server_record *record)
{
    record_queue_commit(session, record);
    record->observers_changed = true;
}

static inline void record_link_audience(server_record *record, server_record **audience)
{
    if (record->audience)
        DL_DELETE2(*record->audience, record, prev_in_audience, next_in_audience);
    if (audience)
        DL_APPEND2(*audience, record, prev_in_audience, next_in_audience);
    record->audience = audience;
}

static inline void record_set_audience(pt_session *session, server_record *record,
                                       server_record **audience)
{
    record_link_audience(record, audience);
    record->seen_by_all = audience && audience == &session->public_records;
    record_mark_observers_changed(session, record);
}

#endif
