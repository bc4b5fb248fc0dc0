/* Writes desync reports on a background thread, and limits their number, so that a broken or
 * hostile player can neither stall the session nor fill its disk. */
#ifndef AGENT_REPORTS_REPORT_WRITER_H
#define AGENT_REPORTS_REPORT_WRITER_H

#include "os/workqueue.h"
#include "storage/report_file.h"

enum { MAX_REPORTS = 8, REPORT_INTERVAL_MS = 60000 };

typedef struct report_outcome {
    pt_id peer;
    int64_t time_ms;
    const char *path; /* NULL if it could not be written; valid until the next report */
    char id[REPORT_MAX_ID + 1];
    pt_error error;
} report_outcome;

/* Zero it, and set the first two, which must outlive it. */
typedef struct report_writer {
    const char *folder; /* made when the first report is written */
    const char *session;
    uint64_t started, written, skipped;
    uint64_t started_ms;
    bool busy; /* from report_writer_start() until report_writer_collect() */
    workqueue queue;
    /* Only the job uses these while it is running. */
    char *text, *path;
    report_outcome outcome;
} report_writer;

/* Waits for a report that is being written. */
void report_writer_close(report_writer *self);

/* NULL if a report may be written now; otherwise why not. */
const char *report_writer_refusal(const report_writer *self, uint64_t now_ms);
/* Call it only after report_writer_refusal() returned NULL. `text` is a JSON object, and is copied.
 * NULL is reported as out of memory. */
void report_writer_start(report_writer *self, pt_id peer, const char *text, uint64_t now_ms);
/* True once for each report, when its writing has ended. It blocks only with `wait`. */
bool report_writer_collect(report_writer *self, bool wait, report_outcome *out);

#endif
