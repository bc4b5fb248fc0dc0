/* A console's request for one piece of a session's history, and its form on the wire. */
#ifndef FETCH_REQUEST_H
#define FETCH_REQUEST_H

#include "history/history_query.h"

typedef struct fetch_request {
    uint64_t number;
    history_query query;
    bool continues; /* an earlier piece ended just before `query.from_ms` */

    /* Who asks. The session fills these in; they are not sent. */
    char admin[PT_MAX_NAME + 1];
    pt_role role;
} fetch_request;

void fetch_request_write(pt_writer *out, const fetch_request *request);
/* The kind is QUERY_KINDS if it is from a later release. Check message_ok() afterwards. */
fetch_request fetch_request_read(message *in);

#endif
