/* A server's log: timestamped lines, written to stderr or a file without blocking the caller. */
#ifndef APP_LOGFILE_H
#define APP_LOGFILE_H

#include "app/line_queue.h"
#include "os/log.h"

/* In the order of pt_log_level. */
#define LOG_LEVELS "none,fatal,error,warn,info,debug,trace"

/* A zeroed log is closed. */
typedef struct logfile {
    line_queue *lines;
    line_queue *stderr_lines; /* only if the file could not be opened at the start */
    pt_log_level level;
} logfile;

/* Appends to `path`, or writes to stderr if that is NULL or "". It calls os_catch_server_signals(),
 * after which SIGHUP reopens the file. */
bool logfile_open(logfile *log, const char *path, pt_log_level level, pt_error *error);
void logfile_close(logfile *log);
log_sink logfile_sink(logfile *log);

#endif
