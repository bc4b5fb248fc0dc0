/* Answers a console's query from the folder of desync reports. It blocks on the disk, and shares
 * nothing with the agent, so it runs on a background thread. */
#ifndef AGENT_REPORTS_REPORT_READER_H
#define AGENT_REPORTS_REPORT_READER_H

#include <stdatomic.h>

#include "storage/report_file.h"

typedef struct report_reading {
    const char *folder;
    const char *only_session; /* reports that name another are passed over; NULL for none */
    report_query query;
    bool hide_addresses;
    atomic_bool cancelled;
    /* The result: JSON text for the caller to free, or else an error, which names no path. */
    buffer answer;
    pt_error error;
} report_reading;

/* A workqueue_fn for a report_reading. */
void report_reading_run(void *reading);

#endif
