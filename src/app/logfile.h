/* A server's log: timestamped lines on stderr or in a file, which logging never waits for. The
 * libraries never use it. */
#ifndef APP_LOGFILE_H
#define APP_LOGFILE_H

#include "app/line_queue.h"
#include "base/log.h"

/* In the order of pt_log_level. */
#define LOG_LEVELS "none,fatal,error,warn,info,debug,trace"

/* Zeroed, it is closed. */
typedef struct logfile {
    line_queue *lines;
    line_queue *notice; /* to stderr, if the file could not be opened at the start */
    pt_log_level level;
} logfile;

/* Appends to `path`; with none, or "", writes to stderr. It calls stop_become_server(), and SIGHUP
 * then reopens the file. */
bool logfile_open(logfile *log, const char *path, pt_log_level level, pt_error *error);
void logfile_close(logfile *log);
log_sink logfile_sink(logfile *log);

#endif
