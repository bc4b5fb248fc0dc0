/* A desync report as it is stored and sent: its format, its limits, and hiding its addresses. */
#ifndef STORAGE_REPORT_FILE_H
#define STORAGE_REPORT_FILE_H

#include "storage/json_file.h"

#define REPORT_FORMAT "peertop-desync-report"
/* A report's file is named by these, with its id between them. */
#define REPORT_PREFIX "desync-"
#define REPORT_SUFFIX ".json"

enum { REPORT_MAX_BYTES = 8 << 20, REPORT_MAX_ID = 127, REPORT_MAX_LISTED = 1000 };

/* Which report a console wants. A zeroed query asks for the list. */
typedef struct report_query {
    char id[REPORT_MAX_ID + 1];
    pt_id peer; /* without an id: this peer's newest report between the two times */
    int64_t from_ms, until_ms;
} report_query;

static inline bool report_query_is_list(const report_query *query)
{
    return !query->id[0] && !query->peer;
}

/* Returns NULL unless the text is a report that this release can read. The error continues the
 * sentence "the report ...", and never quotes the text. */
json_t *report_parse(const char *text, size_t size, pt_error *error);
/* Replaces the values of fields named "address", and the texts that quote them, in a report or
 * in a row of their list. Returns false if memory runs out, and then some may remain. */
bool report_hide_addresses(json_t *report);

#endif
