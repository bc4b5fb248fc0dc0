/* WebSocket framing with wslay, which here reads from and writes to memory only. */
#include "net/websocket/websocket.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <wslay/wslay.h>

#include "base/util.h"
#include "net/websocket/ws_handshake.h"
#include "peertop/session.h"

enum { NO_STATUS = 0 }; /* what wslay reports for a close without one */
enum { FIRST_PRIVATE_STATUS = 4000, PRIVATE_STATUSES = 1000 }; /* reserved for applications */

typedef struct websocket {
    wslay_event_context_ptr frames;
    bool upgraded, in_control_frame;
    char key[WS_HANDSHAKE_KEY_SIZE];
    /* The HTTP head, then each message. wslay would allocate for every fragment, however small. */
    buffer partial;
    const uint8_t *unread;
    size_t unread_size;
} websocket;

static void send_close(framer *self, uint16_t status)
{
    websocket *ws = self->state;
    wslay_event_queue_close(ws->frames, status, NULL, 0);
    wslay_event_send(ws->frames);
}

static void reject(framer *self, uint16_t status)
{
    if (!self->ended)
        send_close(self, status);
    self->ended = true;
}

static ssize_t read_input(wslay_event_context_ptr frames, uint8_t *space, size_t capacity,
                          int flags, void *user)
{
    const framer *self = user;
    websocket *ws = self->state;
    size_t size = MIN(capacity, ws->unread_size);
    (void)flags;
    if (size == 0 || self->ended) {
        wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(space, ws->unread, size);
    ws->unread += size;
    ws->unread_size -= size;
    return (ssize_t)size;
}

static ssize_t write_output(wslay_event_context_ptr frames, const uint8_t *data, size_t size,
                            int flags, void *user)
{
    (void)frames;
    (void)flags;
    buffer_append(((framer *)user)->out, data, size);
    return (ssize_t)size;
}

static int make_mask(wslay_event_context_ptr frames, uint8_t *mask, size_t size, void *user)
{
    (void)frames;
    (void)user;
    randombytes_buf(mask, size);
    return 0;
}

static void on_frame(wslay_event_context_ptr frames,
                     const struct wslay_event_on_frame_recv_start_arg *frame, void *user)
{
    websocket *ws = ((framer *)user)->state;
    (void)frames;
    ws->in_control_frame = wslay_is_ctrl_frame(frame->opcode);
    if (frame->opcode == WSLAY_TEXT_FRAME)
        reject(user, WSLAY_CODE_UNSUPPORTED_DATA);
    else if (!ws->in_control_frame && frame->payload_length > LINK_MAX_RELIABLE - ws->partial.size)
        reject(user, WSLAY_CODE_MESSAGE_TOO_BIG);
}

static void on_chunk(wslay_event_context_ptr frames,
                     const struct wslay_event_on_frame_recv_chunk_arg *chunk, void *user)
{
    framer *self = user;
    websocket *ws = self->state;
    (void)frames;
    if (!ws->in_control_frame && !self->ended && chunk->data_length)
        buffer_append(&ws->partial, chunk->data, chunk->data_length);
    if (ws->partial.failed)
        reject(self, WSLAY_CODE_INTERNAL_SERVER_ERROR);
}

/* A browser cannot choose its status when a page closes, so those statuses mean that the player
 * left. From a server, they may come from a proxy, and say nothing about the session. */
static uint32_t close_code(const framer *self, uint16_t status)
{
    bool normal = status == NO_STATUS || status == WSLAY_CODE_NORMAL_CLOSURE ||
                  status == WSLAY_CODE_GOING_AWAY;
    if (normal && !self->dialled)
        return PT_REASON_STOPPING;
    uint32_t code = (uint32_t)status - FIRST_PRIVATE_STATUS;
    return code < PRIVATE_STATUSES ? code : LINK_LOST;
}

static void on_message(wslay_event_context_ptr frames,
                       const struct wslay_event_on_msg_recv_arg *message, void *user)
{
    framer *self = user;
    websocket *ws = self->state;
    if (self->ended)
        return;
    if (message->opcode == WSLAY_CONNECTION_CLOSE) {
        self->code = close_code(self, message->status_code);
        self->ended = true;
    } else if (message->opcode == WSLAY_BINARY_FRAME && ws->partial.size) {
        self->received(self->user, (const uint8_t *)ws->partial.data, ws->partial.size);
        buffer_truncate(&ws->partial, 0);
    } else if (message->opcode == WSLAY_PING) {
        wslay_event_send(frames);
    }
}

static bool start(framer *self, const char *host)
{
    static const struct wslay_event_callbacks callbacks = {.recv_callback = read_input,
                                                           .send_callback = write_output,
                                                           .genmask_callback = make_mask,
                                                           .on_frame_recv_start_callback = on_frame,
                                                           .on_frame_recv_chunk_callback = on_chunk,
                                                           .on_msg_recv_callback = on_message};
    websocket *ws = self->state = calloc(1, sizeof *ws);
    wslay_event_context_ptr frames;
    if (!ws || sodium_init() < 0)
        return false;
    int result = self->dialled ? wslay_event_context_client_init(&frames, &callbacks, self)
                               : wslay_event_context_server_init(&frames, &callbacks, self);
    if (result != 0)
        return false;
    ws->frames = frames;
    wslay_event_config_set_no_buffering(frames, 1);
    if (self->dialled)
        ws_handshake_request(self->out, host, ws->key);
    return true;
}

static bool head_is_complete(const buffer *head)
{
    return head->failed || head->size > WS_HANDSHAKE_MAX_HEAD ||
           (head->size >= 4 && memcmp(head->data + head->size - 4, "\r\n\r\n", 4) == 0) ||
           /* It is not HTTP, so the blank line will never come. */
           (head->size == 4 && memcmp(head->data, "GET ", 4) != 0 &&
            memcmp(head->data, "HTTP", 4) != 0);
}

static void take_head(framer *self, websocket *ws)
{
    for (; ws->unread_size > 0 && !head_is_complete(&ws->partial); ws->unread_size--)
        buffer_append(&ws->partial, ws->unread++, 1);
    if (!head_is_complete(&ws->partial))
        return;
    ws->upgraded = self->dialled ? ws_handshake_accepted(&ws->partial, ws->key)
                                 : ws_handshake_answer(self->out, &ws->partial, &self->proxied);
    self->ended = !ws->upgraded;
    buffer_free(&ws->partial);
    if (ws->upgraded)
        self->opened(self->user);
}

static void take(framer *self, const uint8_t *data, size_t size)
{
    websocket *ws = self->state;
    ws->unread = data;
    ws->unread_size = size;
    if (!ws->upgraded)
        take_head(self, ws);
    if (!ws->upgraded)
        return;
    bool failed = wslay_event_recv(ws->frames) != 0;
    wslay_event_send(ws->frames); /* wslay's reply to a close or a bad frame */
    self->ended |= failed || !wslay_event_get_read_enabled(ws->frames);
}

static void put(framer *self, const void *data, size_t size)
{
    websocket *ws = self->state;
    struct wslay_event_msg message = {
        .opcode = WSLAY_BINARY_FRAME, .msg = data, .msg_length = size};
    self->out->failed |= wslay_event_queue_msg(ws->frames, &message) == WSLAY_ERR_NOMEM;
    wslay_event_send(ws->frames);
}

static void finish(framer *self, uint32_t code)
{
    send_close(self, code < PRIVATE_STATUSES ? (uint16_t)(FIRST_PRIVATE_STATUS + code)
                                             : WSLAY_CODE_NORMAL_CLOSURE);
}

static void release(framer *self)
{
    websocket *ws = self->state;
    if (ws) {
        wslay_event_context_free(ws->frames);
        buffer_free(&ws->partial);
    }
    free(ws);
}

const framing *websocket_framing(pt_error *error)
{
    static const framing operations = {.name = "ws",
                                       .start = start,
                                       .take = take,
                                       .put = put,
                                       .finish = finish,
                                       .release = release};
    (void)error;
    return &operations;
}
