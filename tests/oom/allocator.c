#include "oom/allocator.h"

#include <enet/enet.h>
#include <errno.h>
#include <execinfo.h>
#include <jansson.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TABLE_SIZE = 1 << 15, MAX_FRAMES = 32, OWN_FRAMES = 7 };

typedef struct failed_stacks {
    atomic_size_t count;
    uint64_t hashes[TABLE_SIZE];
} failed_stacks;

static failed_stacks *failed;
static atomic_bool armed;
static _Thread_local bool is_exempt;

/* The linker defines these. */
extern char __executable_start, etext;

/* Covers the innermost frames of this program, and those of any library between them. */
static uint64_t hash_call_stack(void)
{
    void *frames[MAX_FRAMES];
    int count = backtrace(frames, MAX_FRAMES);
    uint64_t hash = 0;
    for (int i = 0, own = 0; i < count && own < OWN_FRAMES; i++) {
        uintptr_t address = (uintptr_t)frames[i];
        own += address >= (uintptr_t)&__executable_start && address < (uintptr_t)&etext;
        hash = (hash ^ address) * UINT64_C(0x100000001b3);
    }
    return hash | 1;
}

/* As addresses, since naming them is slow. The test names those of a run that goes wrong. */
static void print_call_stack(void)
{
    void *frames[MAX_FRAMES];
    backtrace_symbols_fd(frames, backtrace(frames, MAX_FRAMES), STDERR_FILENO);
}

static bool fails_now(void)
{
    if (is_exempt || !armed)
        return false;
    uint64_t hash = hash_call_stack();
    size_t at = (hash >> 20) % TABLE_SIZE;
    for (; failed->hashes[at]; at = (at + 1) % TABLE_SIZE)
        if (failed->hashes[at] == hash)
            return false;
    if (!atomic_exchange(&armed, false))
        return false;
    failed->hashes[at] = hash;
    failed->count++;
    print_call_stack();
    errno = ENOMEM;
    return true;
}

#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        return fails_now() ? NULL : __real_##name arguments;                                       \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(strdup, (const char *text), (text))

json_t *__real_json_loadb(const char *text, size_t size, size_t flags, json_error_t *error);

/* Jansson 2.14's parser overruns its buffer when it cannot grow it, so it fails only as a whole. */
json_t *__wrap_json_loadb(const char *text, size_t size, size_t flags, json_error_t *error)
{
    if (fails_now()) {
        *error = (json_error_t){.text[JSON_ERROR_TEXT_LENGTH - 1] = json_error_out_of_memory};
        return NULL;
    }
    bool was_exempt = is_exempt;
    is_exempt = true;
    json_t *root = __real_json_loadb(text, size, flags, error);
    is_exempt = was_exempt;
    return root;
}

typedef struct thread_start {
    void *(*run)(void *user);
    void *user;
} thread_start;

static void *run_exempt(void *user)
{
    thread_start start = *(thread_start *)user;
    free(user);
    is_exempt = true;
    return start.run(start.user);
}

int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*run)(void *user), void *user);

/* A thread needs memory for its stack, so it can fail too. */
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*run)(void *user), void *user)
{
    if (!is_exempt)
        return fails_now() ? EAGAIN : __real_pthread_create(thread, attributes, run, user);
    thread_start *start = __real_malloc(sizeof *start);
    *start = (thread_start){.run = run, .user = user};
    return __real_pthread_create(thread, attributes, run_exempt, start);
}

/* By default ENet aborts. A game that means to survive gives it a callback that returns. */
static void enet_out_of_memory(void)
{
}

void allocator_install(void)
{
    ENetCallbacks callbacks = {
        .malloc = __wrap_malloc, .free = free, .no_memory = enet_out_of_memory};
    failed = mmap(NULL, sizeof *failed, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (failed == MAP_FAILED || enet_initialize_with_callbacks(ENET_VERSION, &callbacks) != 0)
        abort();
    json_set_alloc_funcs(__wrap_malloc, free);
    hash_call_stack(); /* the first backtrace() loads a library, which each run would do again */
}

size_t allocator_failure_count(void)
{
    return failed->count;
}

void allocator_arm(void)
{
    armed = true;
}

void allocator_exempt(bool exempt)
{
    is_exempt = exempt;
}
