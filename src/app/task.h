/* One piece of work that may wait for ever, such as on a disk, done on a thread of its own. Its
 * owner can let go of it at any time. */
#ifndef APP_TASK_H
#define APP_TASK_H

#include "peertop/types.h"

typedef struct task task;

/* Takes over `data`, and has `release` free it once both the owner and `run` are done with it. That
 * is at once if this fails. The thread takes no signals. */
task *task_start(void (*run)(void *data), void (*release)(void *data), void *data, pt_error *error);
/* Until it is done, only what `run` leaves alone may be read. */
void *task_data(const task *self);
bool task_done(const task *self);
/* False if it is not done in that time. */
bool task_wait(const task *self, uint64_t timeout_ms);
/* Never waits. Does nothing with NULL. */
void task_release(task *self);

#endif
