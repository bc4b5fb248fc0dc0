/* Feeds bytes to the TCP or WebSocket framing at either end. However they are split into reads, the
 * same messages must come out. */
#include "base/util.h"
#include "fuzz/support/harness.h"
#include "net/websocket/websocket.h"

enum { WEBSOCKET = 1, DIALLED = 2, GREETED = 4 }; /* the first byte; the second splits reads */

typedef struct end {
    const framing *kind;
    framer frames;
    buffer out, heard;
    bool opened;
} end;

static void on_opened(void *user)
{
    end *self = user;
    expect(!self->opened);
    self->opened = true;
}

static void on_received(void *user, const uint8_t *data, size_t size)
{
    end *self = user;
    expect(self->opened && size > 0 && size <= LINK_MAX_RELIABLE);
    buffer_printf(&self->heard, "%zu:", size);
    buffer_append(&self->heard, data, size);
    if (data[0] == 'q')
        self->kind->finish(&self->frames, 1);
    else
        self->kind->put(&self->frames, data, size);
}

static void begin(end *self, unsigned flags)
{
    *self = (end){.kind = flags & WEBSOCKET ? websocket_framing(NULL) : &tcp_framing,
                  .frames = {.out = &self->out,
                             .dialled = flags & DIALLED,
                             .user = self,
                             .opened = on_opened,
                             .received = on_received}};
    expect(self->kind->start(&self->frames, "host:1"));
}

static void release(end *self)
{
    self->kind->release(&self->frames);
    buffer_free(&self->out);
    buffer_free(&self->heard);
}

static void feed(end *self, bytes input, size_t cut)
{
    for (size_t at = 0; at < input.size && !self->frames.ended; at += cut) {
        bytes piece = {input.data + at, MIN(cut, input.size - at)};
        uint8_t *copy = exact_copy(piece);
        self->kind->take(&self->frames, copy, piece.size);
        free(copy);
    }
}

static void pass(end *from, end *to)
{
    feed(to, (bytes){(const uint8_t *)from->out.data, from->out.size}, 7);
    buffer_truncate(&from->out, 0);
}

static void greet(end *self, end *other)
{
    for (int i = 0; i < 2; i++) {
        pass(self, other);
        pass(other, self);
    }
    expect(self->opened && other->opened);
}

static void seed_with(unsigned flags, const buffer *stream)
{
    buffer input = {0};
    buffer_append(&input, (uint8_t[]){(uint8_t)flags, 2}, 2);
    buffer_append(&input, buffer_text(stream), stream->size);
    seed_buffer(&input);
}

void fuzz_prepare(void)
{
    static const uint8_t message[200] = {1};
    for (unsigned flags = 0; flags < GREETED; flags++) {
        end self, other;
        begin(&self, flags);
        begin(&other, flags ^ DIALLED);
        pass(&self, &other);
        seed_with(flags, &other.out);
        greet(&self, &other);
        other.kind->put(&other.frames, message, sizeof message);
        other.kind->put(&other.frames, "q", 1);
        other.kind->finish(&other.frames, 5);
        seed_with(flags | GREETED, &other.out);
        release(&self);
        release(&other);
    }
}

void fuzz_one(bytes input)
{
    unsigned flags = take_byte(&input);
    size_t cuts[] = {take_byte(&input) + 1U, input.size + 1};
    end runs[2];
    for (size_t i = 0; i < 2; i++) {
        end other;
        fuzz_reset(); /* so that both runs make the same key */
        begin(&runs[i], flags);
        begin(&other, flags ^ DIALLED);
        if (flags & GREETED)
            greet(&runs[i], &other);
        feed(&runs[i], input, cuts[i]);
        release(&other);
    }
    expect(runs[0].opened == runs[1].opened && runs[0].heard.size == runs[1].heard.size);
    expect(!memcmp(buffer_text(&runs[0].heard), buffer_text(&runs[1].heard), runs[0].heard.size));
    release(&runs[0]);
    release(&runs[1]);
}
