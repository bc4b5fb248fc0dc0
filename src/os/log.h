/* How a library hands a line to its caller's log, made safe on the way. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "peertop/types.h"

/* With no `write`, nothing is logged. */
typedef struct log_sink {
    pt_log_fn write;
    void *user;
} log_sink;

void log_line(const log_sink *sink, pt_log_level level, const char *format, ...) PT_PRINTF(3, 4);

#endif
