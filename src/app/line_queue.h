/* Writes lines to a terminal, pipe or file from a background thread, so that adding a line never
 * waits. A failed write is retried. While 1 MiB is waiting, new lines are dropped. */
#ifndef APP_LINE_QUEUE_H
#define APP_LINE_QUEUE_H

#include <stdio.h>

#include "peertop/types.h"

typedef struct line_queue line_queue;

/* Called on the queue's thread to report that lines were dropped, once writing works again, or that
 * the file could not be reopened. It may add a line to this queue or another. */
typedef void (*line_queue_warn)(line_queue *self, const char *text);

/* Writes to a stream such as stderr. `name` is for warnings, and must outlive the queue. */
line_queue *line_queue_open(FILE *stream, const char *name, line_queue_warn warn, pt_error *error);
/* Appends to a file, and reopens it after each SIGHUP. If it is a FIFO with no reader, or the disk
 * is full, this succeeds with a warning in `error` and keeps trying. Otherwise `error` is "". */
line_queue *line_queue_open_file(const char *path, const char *name, line_queue_warn warn,
                                 pt_error *error);
/* Queues the line and a newline. Any thread may call it. */
void line_queue_add(line_queue *self, const char *line);
/* Waits up to two seconds for the remaining lines, as long as writing makes progress. Returns false
 * if any line that was ever added was not written. Does nothing if `self` is NULL. */
bool line_queue_close(line_queue *self);

#endif
