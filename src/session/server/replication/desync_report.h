/* Builds the JSON of a desync report, for the agent to complete and write. */
#ifndef SESSION_SERVER_REPLICATION_DESYNC_REPORT_H
#define SESSION_SERVER_REPLICATION_DESYNC_REPORT_H

#include "session/server/core/state.h"

/* A record that could not be compared, because only the server or only the player had it. */
typedef struct one_sided_record {
    pt_id record;
    const char *type;
    bool on_server;
} one_sided_record;

/* The caller frees the text. NULL if memory runs out. */
char *desync_report_text(const pt_session *session, const pt_desync *desync,
                         const one_sided_record *one_sided, size_t count);

#endif
