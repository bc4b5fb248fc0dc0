/* What is on its way to the terminal. Curses waits for whatever it writes to, so it is given a pipe
 * that is always being emptied, and this passes that on as fast as the terminal takes it. It has no
 * bound of its own: add a picture only when it is empty. */
#ifndef TUI_TERM_OUTPUT_QUEUE_H
#define TUI_TERM_OUTPUT_QUEUE_H

#include <stdio.h>

#include "peertop/types.h"

typedef struct output_queue output_queue;

output_queue *output_queue_open(pt_error *error);
void output_queue_close(output_queue *self);
/* Where to write. It is not buffered. */
FILE *output_queue_file(const output_queue *self);

/* Never waits. True if nothing is left. */
bool output_queue_send(output_queue *self);
/* Sends what the terminal takes in that time, and drops the rest. */
void output_queue_finish(output_queue *self, uint64_t timeout_ms);
void output_queue_clear(output_queue *self);

#endif
