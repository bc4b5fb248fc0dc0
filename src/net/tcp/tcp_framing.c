/* Each side sends a greeting; then messages, each after its size in two bytes; then a size of 0 and
 * a close code in four. Numbers are big-endian. */
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "net/tcp/framing.h"

static const char greeting[4] = {'P', 'T', 'S', '1'};

typedef enum field { GREETING, SIZE, MESSAGE, CODE } field;

typedef struct parser {
    field next;
    size_t size;
    buffer partial; /* the bytes of the next field that have arrived so far */
} parser;

static void put_number(buffer *out, uint32_t number, size_t size)
{
    while (size-- > 0)
        buffer_append(out, &(uint8_t){(uint8_t)(number >> 8 * size)}, 1);
}

static uint32_t number_at(const uint8_t *data, size_t size)
{
    uint32_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | data[i];
    return number;
}

static void expect(parser *in, field next, size_t size)
{
    in->next = next;
    in->size = size;
}

static bool start(framer *self, const char *host)
{
    (void)host;
    self->state = calloc(1, sizeof(parser));
    if (!self->state)
        return false;
    expect(self->state, GREETING, sizeof greeting);
    if (self->dialled)
        buffer_append(self->out, greeting, sizeof greeting);
    return true;
}

static void on_greeting(framer *self, const uint8_t *data)
{
    self->ended = memcmp(data, greeting, sizeof greeting) != 0;
    if (self->ended)
        return;
    if (!self->dialled)
        buffer_append(self->out, greeting, sizeof greeting);
    self->opened(self->user);
}

static void on_field(framer *self, const uint8_t *data)
{
    parser *in = self->state;
    if (in->next == SIZE) {
        uint32_t size = number_at(data, 2);
        expect(in, size ? MESSAGE : CODE, size ? size : 4);
        return;
    }
    if (in->next == GREETING) {
        on_greeting(self, data);
    } else if (in->next == MESSAGE) {
        self->received(self->user, data, in->size);
    } else {
        self->code = number_at(data, 4);
        self->ended = true;
    }
    expect(in, SIZE, 2);
}

static void take(framer *self, const uint8_t *data, size_t size)
{
    parser *in = self->state;
    while (size > 0 && !self->ended) {
        size_t used = MIN(size, in->size - in->partial.size);
        if (used == in->size) {
            on_field(self, data);
        } else {
            buffer_append(&in->partial, data, used);
            self->ended = in->partial.failed;
            if (in->partial.size == in->size) {
                on_field(self, (const uint8_t *)in->partial.data);
                buffer_free(&in->partial);
            }
        }
        data += used;
        size -= used;
    }
}

static void put(framer *self, const void *data, size_t size)
{
    put_number(self->out, (uint32_t)size, 2);
    buffer_append(self->out, data, size);
}

static void finish(framer *self, uint32_t code)
{
    put_number(self->out, 0, 2);
    put_number(self->out, code, 4);
}

static void release(framer *self)
{
    parser *in = self->state;
    if (in)
        buffer_free(&in->partial);
    free(in);
}

const framing tcp_framing = {
    .name = "tcp", .start = start, .take = take, .put = put, .finish = finish, .release = release};
