/* What every fuzzer shares. Each runs in a HOME of its own, with repeatable random numbers, and
 * with a network in memory behind udp_listen() and udp_dial(). */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/buffer.h"
#include "support/memory_net.h"

typedef struct bytes {
    const uint8_t *data;
    size_t size;
} bytes;

/* Each fuzzer defines these two. The first runs once, from the repository's root, to make seeds. */
void fuzz_prepare(void);
void fuzz_one(bytes input);

#define expect(condition) ((condition) ? (void)0 : expect_failed(__FILE__, __LINE__, #condition))
_Noreturn void expect_failed(const char *file, int line, const char *condition);
/* Requires valid UTF-8, with no control characters except line ends. */
void expect_printable(const char *text, size_t size);

/* Writes a seed input to the folder FUZZ_SEEDS. */
void seed(const void *data, size_t size);
/* The same, and empties the buffer. */
void seed_buffer(buffer *input);
void read_file(const char *path, buffer *out);

/* Returns 0 at the end of the input. */
uint8_t take_byte(bytes *input);

/* A marker separates an input's parts, because length prefixes would not survive mutation. */
typedef struct part {
    uint8_t flags;
    bytes body; /* NUL-terminated only in the copy that text_of() makes */
} part;

bool take_part(bytes *input, part *out);
void append_part(buffer *out, unsigned flags, const void *data, size_t size);
/* Both return a copy for the caller to free. The second has no NUL, so that ASan sees an
 * overread. */
char *text_of(bytes body);
uint8_t *exact_copy(bytes body);

/* The in-memory network for this input. Resetting it also deletes every session's files. */
memory_net *fuzz_net(void);
void fuzz_reset(void);

#endif
