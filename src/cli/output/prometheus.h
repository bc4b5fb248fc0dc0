/* Writes a fleet's metrics in Prometheus's text format. */
#ifndef CLI_OUTPUT_PROMETHEUS_H
#define CLI_OUTPUT_PROMETHEUS_H

#include "console/fleet/fleet.h"

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* Appends the current metrics. The text is escaped for a terminal. */
void metrics_write(buffer *out, fleet *sessions, bool per_peer);

#endif
