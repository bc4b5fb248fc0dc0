/* Threads and mutexes. For background jobs, use os/workqueue.h, which is built on these. */
#ifndef OS_THREAD_H
#define OS_THREAD_H

#include "peertop/types.h"

typedef struct os_thread os_thread;

/* The new thread receives no signals. On failure returns NULL, and os_last_error() says why. */
os_thread *os_thread_start(void (*run)(void *user), void *user);
/* Waits for the thread to end, and frees it. */
void os_thread_join(os_thread *self);
/* Frees a thread that nobody will join. Only that thread may call this. */
void os_thread_detach(os_thread *self);

/* A mutex together with one condition variable. */
typedef struct os_mutex os_mutex;

#define OS_FOREVER UINT64_MAX

/* Returns NULL if memory runs out. */
os_mutex *os_mutex_create(void);
/* Does nothing if `self` is NULL. */
void os_mutex_destroy(os_mutex *self);
void os_mutex_lock(os_mutex *self);
void os_mutex_unlock(os_mutex *self);
/* Unlocks the mutex until os_mutex_notify() or a spurious wakeup, and locks it again. Returns false
 * if pt_now_ms() has reached the deadline, which may be OS_FOREVER. */
bool os_mutex_wait(os_mutex *self, uint64_t deadline_ms);
/* Wakes every thread that is in os_mutex_wait(). The caller holds the mutex. */
void os_mutex_notify(os_mutex *self);

#endif
