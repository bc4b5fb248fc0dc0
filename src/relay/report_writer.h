/* Writes desync reports on a background thread, and limits their number, so that a broken or
 * hostile player can neither stall the relay nor fill its disk. */
#ifndef RELAY_REPORT_WRITER_H
#define RELAY_REPORT_WRITER_H

#include <jansson.h>

#include "os/workqueue.h"

#define REPORT_FORMAT "peertop-desync-report"

enum { MAX_REPORTS = 8, REPORT_INTERVAL_MS = 60000 };

typedef struct report_outcome {
    pt_id peer;
    const char *path; /* NULL if it could not be written; valid until the next report */
    pt_error error;
} report_outcome;

typedef struct report_writer {
    char *folder;
    uint64_t started, written, skipped;
    uint64_t started_ms;
    bool busy; /* from report_writer_start() until report_writer_collect() */
    workqueue queue;
    /* Only the job uses these while it is running. */
    json_t *content;
    char *path;
    report_outcome outcome;
} report_writer;

/* The folder is made when the first report is written. */
report_writer *report_writer_open(const char *folder);
/* Waits for a report that is being written. */
void report_writer_close(report_writer *self);

/* NULL if a report may be written now. Otherwise it counts one as skipped, and says why. */
const char *report_writer_refusal(report_writer *self, uint64_t now_ms);
/* Call it only after report_writer_refusal() returned NULL. It takes over `content`, no part of
 * which may be shared. */
void report_writer_start(report_writer *self, pt_id peer, json_t *content, uint64_t now_ms);
/* True once for each report, when its writing has ended. It blocks only with `wait`. */
bool report_writer_collect(report_writer *self, bool wait, report_outcome *out);

#endif
