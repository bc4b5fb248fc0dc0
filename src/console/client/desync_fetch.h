/* Fetches desync reports, and their list, from a client's session. */
#ifndef CONSOLE_CLIENT_DESYNC_FETCH_H
#define CONSOLE_CLIENT_DESYNC_FETCH_H

#include "console/client/client.h"
#include "storage/report_file.h"

typedef enum desync_stage {
    DESYNC_UNASKED,
    DESYNC_WAITING,
    DESYNC_RECEIVED,
    DESYNC_FAILED
} desync_stage;

typedef struct desync_answer {
    desync_stage stage;
    report_query query;
    json_t *json;          /* a report, or an object with `reports` and `unread` */
    size_t received, size; /* bytes; both 0 until the first have come */
    pt_error error;        /* not escaped for a terminal */
} desync_answer;

/* A member of the client. It holds the last list and the last report. */
typedef struct desync_fetch {
    bool supported, kept; /* from WELCOME */
    desync_answer list, report;
    desync_answer *waiting; /* the session answers one query at a time */
    uint64_t request;
    buffer text;
    bool *changed;
} desync_fetch;

/* Asks, unless this is what was last asked, and returns the answer so far. That stays valid until
 * the next call or client_update(). `changed` may be NULL; it is set whenever more has come. */
const desync_answer *desync_fetch_get(client *self, const report_query *query, bool *changed);
/* The last answer to a query for the list, without asking. */
const desync_answer *desync_fetch_last_list(const client *self);
/* Makes the next desync_fetch_get() ask again: for the list, or else for a report. */
void desync_fetch_forget(client *self, bool list);
/* False if the session has said that it writes no reports. Its list is then empty. */
bool desync_fetch_is_kept(const client *self);

/* For the client itself. The first takes a WELCOME or an ADMIN_REPORT. */
void desync_fetch_take(desync_fetch *self, message *in);
void desync_fetch_clear(desync_fetch *self, desync_answer *answer);
void desync_fetch_free(desync_fetch *self);

#endif
