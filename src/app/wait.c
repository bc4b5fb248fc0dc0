#include "app/wait.h"

#include <enet/enet.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "app/xalloc.h"
#include "os/clock.h"
#include "os/poller.h"

enum { LEAST_STEP_MS = 500, LONGEST_WAIT_MS = 60000 };

void steady_enet_clock(void)
{
    static atomic_flag lock = ATOMIC_FLAG_INIT;
    static bool started;
    static enet_uint32 offset;
    while (atomic_flag_test_and_set(&lock))
        os_sleep_ms(0);
    enet_uint32 before = (enet_uint32)pt_now_ms();
    enet_uint32 enet_now = enet_time_get();
    enet_uint32 now = (enet_uint32)pt_now_ms();
    if (now - before <= 1) { /* otherwise the thread was preempted between readings */
        if (started && llabs((int32_t)(enet_now - now - offset)) >= LEAST_STEP_MS)
            enet_time_set(now + offset);
        else
            offset = enet_now - now;
        started = true;
    }
    atomic_flag_clear(&lock);
}

void wait_for_sockets(const pt_socket *sockets, size_t count, uint64_t timeout_ms)
{
    if (!poll_sockets(sockets, count, (unsigned)MIN(timeout_ms, LONGEST_WAIT_MS), NULL))
        out_of_memory();
    steady_enet_clock();
}
