#include "shim/sockets.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/posix/sockaddr.h"

enum { MAX_DESCRIPTORS = 65536, CACHED_CALLS = 255 };

shim_memory *shim;
uint64_t shim_key;

static struct {
    int pid, descriptor;
    unsigned long long inode;
} origin;

/* By descriptor: the calls left until the next check, times 256, plus the answer plus one. */
static _Atomic uint16_t cache[MAX_DESCRIPTORS];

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

int shim_socket_check(int descriptor)
{
    if (!is_in_range(descriptor))
        return SHIM_NOT_FOLLOWED;
    int position = identify(descriptor);
    cache[descriptor] = (uint16_t)(CACHED_CALLS << 8 | (position + 1));
    return position;
}

int shim_socket_of(int descriptor)
{
    if (!is_in_range(descriptor))
        return SHIM_NOT_FOLLOWED;
    unsigned cached = atomic_load_explicit(&cache[descriptor], memory_order_relaxed);
    if (cached >> 8 == 0)
        return shim_socket_check(descriptor);
    atomic_store_explicit(&cache[descriptor], (uint16_t)(cached - 256), memory_order_relaxed);
    return (int)(cached & 255) - 1;
}

void shim_socket_forget(int descriptor)
{
    if (is_in_range(descriptor))
        cache[descriptor] = 0;
}
