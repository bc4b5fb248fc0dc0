#include "app/wait.h"

#include <enet/enet.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "app/xalloc.h"

enum { LEAST_STEP_MS = 500, LONGEST_WAIT_MS = 60000 };

void steady_enet_clock(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool started;
    static enet_uint32 offset;
    pthread_mutex_lock(&lock);
    enet_uint32 before = (enet_uint32)pt_now_ms();
    enet_uint32 enet_now = enet_time_get();
    enet_uint32 now = (enet_uint32)pt_now_ms();
    if (now - before <= 1) { /* else we were preempted between the readings */
        if (started && llabs((int32_t)(enet_now - now - offset)) >= LEAST_STEP_MS)
            enet_time_set(now + offset);
        else
            offset = enet_now - now;
        started = true;
    }
    pthread_mutex_unlock(&lock);
}

void wait_for_sockets(const pt_socket *sockets, size_t count, uint64_t timeout_ms)
{
    struct pollfd few[16];
    struct pollfd *polls = count <= COUNT(few) ? few : xcheck(malloc(count * sizeof *polls));
    for (size_t i = 0; i < count; i++)
        polls[i] = (struct pollfd){.fd = (int)sockets[i], .events = POLLIN};
    poll(polls, count, (int)MIN(timeout_ms, LONGEST_WAIT_MS));
    if (polls != few)
        free(polls);
    steady_enet_clock();
}

void allow_many_sockets(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}
