/* The program's log: timestamped lines on stderr or in a file. The libraries never use it. */
#ifndef BASE_LOGFILE_H
#define BASE_LOGFILE_H

#include <stdio.h>

#include "base/log.h"

/* In the order of pt_log_level. */
#define LOG_LEVELS "none,fatal,error,warn,info,debug,trace"

typedef struct logfile {
    FILE *stream;
    pt_log_level level;
} logfile;

/* Appends to `path`; with none, or "", writes to stderr. */
bool logfile_open(logfile *log, const char *path, pt_log_level level, pt_error *error);
void logfile_close(logfile *log);
log_sink logfile_sink(logfile *log);

#endif
