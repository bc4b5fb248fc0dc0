/* Puts desync reports on disk, off the tick and within bounds, so that a broken or hostile player
 * can neither stall the relay nor fill its disk. */
#ifndef RELAY_REPORT_WRITER_H
#define RELAY_REPORT_WRITER_H

#include <jansson.h>

#include "peertop/types.h"

#define REPORT_FORMAT "peertop-desync-report"

enum { REPORTS_A_RUN = 8, REPORTS_APART_MS = 60000 };

typedef struct report_desk report_desk;

typedef struct report_outcome {
    pt_id peer;
    const char *path; /* NULL if it could not be written; valid until the next report */
    pt_error error;
} report_outcome;

/* The folder is made when the first report is written. */
report_desk *reports_open(const char *folder);
/* Waits for a report that is being written. */
void reports_close(report_desk *self);

/* NULL if a report may be written now. Otherwise it counts one as skipped, and says why. */
const char *reports_refusal(report_desk *self, uint64_t now_ms);
/* Call it only after reports_refusal() gave NULL. It takes `content`, which nothing may share. */
void reports_write(report_desk *self, pt_id peer, json_t *content, uint64_t now_ms);
/* True once for each report, when its writing has ended. It never waits. */
bool reports_collect(report_desk *self, report_outcome *out);
/* Waits for a report that is being written, so that it can be collected. */
void reports_wait(report_desk *self);

uint64_t reports_written(const report_desk *self);
uint64_t reports_skipped(const report_desk *self);

#endif
