/* Lines on their way to a terminal, pipe or file. A thread writes them, so that adding one never
 * waits. A write that fails is tried again. When 1 MiB is waiting, newer lines are lost. */
#ifndef APP_LINE_QUEUE_H
#define APP_LINE_QUEUE_H

#include "peertop/types.h"

typedef struct line_queue line_queue;

/* Runs on the queue's thread, once lines flow again, to say that some were lost or that the file
 * could not be reopened. It may add a line to this queue or another. */
typedef void (*line_queue_warn)(line_queue *self, const char *text);

/* Writes to stdout or stderr. `name` stands for it in warnings, and must outlive the queue. */
line_queue *line_queue_open(int descriptor, const char *name, line_queue_warn warn,
                            pt_error *error);
/* Appends to a file, which is opened again after each SIGHUP. A FIFO with no reader, or a disk
 * with no room for the file, is waited for; `error` then says so, and is otherwise "". */
line_queue *line_queue_open_file(const char *path, const char *name, line_queue_warn warn,
                                 pt_error *error);
/* Adds the newline. Safe from any thread. */
void line_queue_add(line_queue *self, const char *line);
/* Waits while the remaining lines are moving, for two seconds at most. False if some of all its
 * lines were never written. Does nothing if `self` is NULL. */
bool line_queue_close(line_queue *self);

#endif
