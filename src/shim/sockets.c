#include "shim/sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "os/posix/sockaddr.h"

enum { MAX_DESCRIPTORS = 65536, CACHED_CALLS = 255, CACHED_MS = 50 };

shim_memory *shim;
uint64_t shim_key;

static struct {
    int pid, descriptor;
    unsigned long long inode;
} origin;

/* By descriptor. An answer is checked again once both its calls and its time have run out. */
static struct {
    _Atomic uint8_t calls_left;
    _Atomic int8_t position;
    _Atomic uint16_t period; /* in which it was checked; 0 if it is not known */
} cache[MAX_DESCRIPTORS];

static bool is_our_memory(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && status.st_ino == origin.inode &&
           status.st_size == sizeof(shim_memory) && fcntl(descriptor, F_GET_SEALS) > 0;
}

/* A later peertop finds the memory among our descriptors, and a start script or a daemon may have
 * closed the one that we inherited. */
static bool hold_memory(void)
{
    char path[64];
    if (is_our_memory(origin.descriptor))
        return true;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", origin.pid, origin.descriptor);
    struct stat status;
    int opened = stat(path, &status) == 0 && status.st_ino == origin.inode
                     ? open(path, O_RDWR | O_CLOEXEC)
                     : -1;
    int moved = opened < 0 ? -1 : fcntl(opened, F_DUPFD_CLOEXEC, origin.descriptor);
    if (opened >= 0)
        close(opened);
    if (moved >= 0)
        origin.descriptor = moved;
    return moved >= 0 && is_our_memory(moved);
}

void shim_attach(void)
{
    char *text = getenv(SHIM_VARIABLE);
    if (!text)
        return;
    origin.pid = (int)strtol(text, &text, 10);
    origin.descriptor = (int)strtol(text + (*text == ':'), &text, 10);
    origin.inode = strtoull(text + (*text == ':'), NULL, 10);
    if (!hold_memory())
        return;
    shim_memory *memory =
        mmap(NULL, sizeof *memory, PROT_READ | PROT_WRITE, MAP_SHARED, origin.descriptor, 0);
    if (memory == MAP_FAILED)
        return;
    if (memory->version != SHIM_VERSION) {
        munmap(memory, sizeof *memory);
        return;
    }
    madvise(memory, sizeof *memory, MADV_DONTDUMP);
    memory->loaded++;
    shim_key = memory->key;
    shim = memory;
}

/* Takes the ring's 4,096 page faults at once as the server starts, and not during play. */
static void touch_ring(void)
{
#ifdef MADV_POPULATE_WRITE
    static atomic_bool touched;
    if (!atomic_exchange(&touched, true))
        madvise(shim, offsetof(shim_memory, queues), MADV_POPULATE_WRITE);
#endif
}

static int claim(int descriptor, uint64_t inode, const socket_address *local)
{
    for (int i = 0; i < SHIM_MAX_SOCKETS; i++)
        if (shim->sockets[i].inode == inode)
            return i;
    for (int i = 0; i < SHIM_MAX_SOCKETS; i++) {
        shim_socket *entry = &shim->sockets[i];
        uint64_t found = 0;
        if (!atomic_compare_exchange_strong(&entry->inode, &found, inode) && found != inode)
            continue;
        entry->local = *local;
        ioctl(descriptor, SIOCGSTAMPNS, &(struct timespec){0}); /* the first call turns them on */
        hold_memory();
        touch_ring();
        return i;
    }
    shim->too_many_sockets = true;
    return SHIM_NOT_FOLLOWED;
}

static int identify(int descriptor)
{
    int type = 0;
    socklen_t size = sizeof type;
    sockaddr_any native = {0};
    struct stat status;
    if (getsockopt(descriptor, SOL_SOCKET, SO_TYPE, &type, &size) != 0 || type != SOCK_DGRAM)
        return SHIM_NOT_FOLLOWED;
    size = sizeof native;
    if (getsockname(descriptor, &native.any, &size) != 0 || fstat(descriptor, &status) != 0 ||
        (native.any.sa_family != AF_INET && native.any.sa_family != AF_INET6))
        return SHIM_NOT_FOLLOWED;
    socket_address local = sockaddr_decode(&native);
    int position = local.port ? claim(descriptor, status.st_ino, &local) : SHIM_NOT_FOLLOWED;
    if (position == SHIM_NOT_FOLLOWED)
        return position;
    shim_socket *entry = &shim->sockets[position];
    entry->pid = getpid();
    entry->descriptor = descriptor;
    entry->nonblocking = (fcntl(descriptor, F_GETFL) & O_NONBLOCK) != 0;
    entry->ready = true;
    return position;
}

static bool is_in_range(int descriptor)
{
    return shim && descriptor >= 0 && descriptor < MAX_DESCRIPTORS;
}

static uint16_t current_period(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint16_t)(1 + (now.tv_sec * 1000 + now.tv_nsec / 1000000) / CACHED_MS % UINT16_MAX);
}

int shim_socket_check(int descriptor)
{
    if (!is_in_range(descriptor))
        return SHIM_NOT_FOLLOWED;
    int cause = errno;
    int position = identify(descriptor);
    cache[descriptor].position = (int8_t)position;
    cache[descriptor].period = current_period();
    cache[descriptor].calls_left = CACHED_CALLS;
    errno = cause;
    return position;
}

int shim_socket_of(int descriptor)
{
    if (!is_in_range(descriptor))
        return SHIM_NOT_FOLLOWED;
    uint16_t period = cache[descriptor].period;
    uint8_t left = cache[descriptor].calls_left;
    if (!period || (!left && period != current_period()))
        return shim_socket_check(descriptor);
    atomic_store_explicit(&cache[descriptor].calls_left, left ? left - 1 : CACHED_CALLS,
                          memory_order_relaxed);
    return cache[descriptor].position;
}

void shim_socket_forget(int descriptor)
{
    if (is_in_range(descriptor))
        cache[descriptor].period = 0;
}
