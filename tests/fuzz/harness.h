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

/* A target defines these two. The first runs once, from the repository's root, and makes seeds. */
void fuzz_prepare(void);
void fuzz_one(bytes input);

#define expect(condition) ((condition) ? (void)0 : broken_promise(__FILE__, __LINE__, #condition))
_Noreturn void broken_promise(const char *file, int line, const char *condition);
/* Valid UTF-8, with nothing that a terminal acts on but the ends of lines. */
void expect_printable(const char *text, size_t size);

/* Adds to the first inputs, which go to the folder FUZZ_SEEDS. */
void seed(const void *data, size_t size);
/* The same, and empties the buffer. */
void seed_buffer(buffer *input);
void read_file(const char *path, buffer *out);

/* 0 at the end. */
uint8_t take_byte(bytes *input);

/* An input of several parts has a mark between them, where lengths would not survive mutation. */
typedef struct part {
    uint8_t flags;
    bytes body; /* NUL-terminated only in the copy that text_of() makes */
} part;

bool take_part(bytes *input, part *out);
void append_part(buffer *out, unsigned flags, const void *data, size_t size);
/* Copies, for the caller to free. The second has no spare byte, so that ASan sees an overread. */
char *text_of(bytes body);
uint8_t *exact_copy(bytes body);

/* The network of this input. Resetting it also forgets every session's files. */
memory_net *fuzz_net(void);
void fuzz_reset(void);

#endif
