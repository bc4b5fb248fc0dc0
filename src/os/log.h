/* Formats a log line, escapes any unsafe characters, and passes it to the caller's log function. */
#ifndef OS_LOG_H
#define OS_LOG_H

#include "peertop/types.h"

/* If `write` is NULL, nothing is logged. */
typedef struct log_sink {
    pt_log_fn write;
    void *user;
} log_sink;

void log_line(const log_sink *sink, pt_log_level level, const char *format, ...) PT_PRINTF(3, 4);

#endif
