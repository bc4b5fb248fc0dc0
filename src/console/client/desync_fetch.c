#include "console/client/desync_fetch.h"

#include <string.h>

#include "app/xalloc.h"
#include "console/client/client_internal.h"

static void clear(desync_fetch *self, desync_answer *answer)
{
    if (self->waiting == answer) {
        self->waiting = NULL;
        buffer_free(&self->text);
    }
    json_decref(answer->json);
    *answer = (desync_answer){0};
}

void desync_fetch_free(desync_fetch *self)
{
    clear(self, &self->list);
    clear(self, &self->report);
}

void desync_fetch_forget(client *self, bool list)
{
    clear(&self->desyncs, list ? &self->desyncs.list : &self->desyncs.report);
}

const desync_answer *desync_fetch_last_list(const client *self)
{
    return &self->desyncs.list;
}

bool desync_fetch_is_kept(const client *self)
{
    return self->desyncs.kept;
}

static json_t *parse_list(const buffer *text, pt_error *error)
{
    json_t *list = json_loadb(buffer_text(text), text->size, 0, NULL);
    const json_t *rows = json_object_get(list, "reports");
    bool ok = json_is_array(rows) && json_array_size(rows) <= REPORT_MAX_LISTED;
    for (size_t i = 0; ok && i < json_array_size(rows); i++)
        ok = *member_text(json_array_get(rows, i), "id");
    if (ok)
        return list;
    json_decref(list);
    error_set(error, "is not a list of desync reports");
    return NULL;
}

/* Returns false while more is to come. */
static bool take_piece(desync_fetch *self, desync_answer *answer, message *in)
{
    size_t size = 0;
    pt_reader *piece = get_key(in, REPORT_DATA);
    const uint8_t *data = piece ? pt_read_bytes(piece, &size) : NULL;
    uint64_t total = get_uint(in, REPORT_SIZE);
    if (!size || total > REPORT_MAX_BYTES || self->text.size + size > total) {
        error_set(&answer->error, "the session's answer is malformed or past the limit");
        return true;
    }
    buffer_append(&self->text, data, size);
    answer->received = self->text.size;
    answer->size = (size_t)total;
    if (answer->received < answer->size)
        return false;
    answer->json = answer == &self->list
                       ? parse_list(&self->text, &answer->error)
                       : report_parse(buffer_text(&self->text), self->text.size, &answer->error);
    if (!answer->json)
        error_prefix(&answer->error, "the session's answer ");
    return true;
}

void desync_fetch_take(desync_fetch *self, message *in)
{
    desync_answer *answer = self->waiting;
    if (in->type == ADMIN_WELCOME) {
        desync_fetch_free(self);
        self->supported = message_has(in, WELCOME_REPORTS);
        self->kept = get_bool(in, WELCOME_REPORTS);
        return;
    }
    if (!answer || get_uint(in, REPORT_REQUEST) != self->request)
        return;
    if (self->changed)
        *self->changed = true;
    if (message_has(in, REPORT_ERROR))
        get_text(in, REPORT_ERROR, answer->error.text, sizeof answer->error.text);
    else if (!take_piece(self, answer, in))
        return;
    answer->stage = answer->json ? DESYNC_RECEIVED : DESYNC_FAILED;
    self->waiting = NULL;
    buffer_free(&self->text);
}

static void send_query(client *self, const report_query *query)
{
    pt_writer frame = pt_writer_over(self->outgoing, sizeof self->outgoing);
    draft out = message_begin(&frame, ADMIN_GET_REPORT);
    put_uint(out, GET_REPORT_REQUEST, ++self->desyncs.request);
    if (query->id[0]) {
        put_text(out, GET_REPORT_ID, query->id);
    } else if (query->peer) {
        put_uint(out, GET_REPORT_PEER, query->peer);
        put_uint(out, GET_REPORT_FROM, (uint64_t)MAX(query->from_ms, 0));
        put_uint(out, GET_REPORT_UNTIL, (uint64_t)MAX(query->until_ms, 0));
    }
    if (noise_conn_send(&self->channel, &frame))
        transport_flush(self->network);
    else
        connection_fail(self, WAITING, "the connection to %s failed", self->where.name);
}

/* Where it cannot ask, the answer is a failure that lasts until the next WELCOME. */
static void ask(client *self, desync_answer *answer, const report_query *query)
{
    desync_fetch *fetch = &self->desyncs;
    if (fetch->waiting)
        clear(fetch, fetch->waiting);
    clear(fetch, answer);
    *answer = (desync_answer){.stage = DESYNC_FAILED, .query = *query};
    if (self->phase != CONNECTED) {
        error_set(&answer->error,
                  "desync reports are on the session's disk, and it is not connected");
    } else if (!fetch->supported) {
        error_set(&answer->error,
                  "this session runs an older peertop, which cannot send desync reports");
    } else if (!fetch->kept && answer == &fetch->list) {
        answer->json = xcheck(json_pack("{s:[]}", "reports"));
        answer->stage = DESYNC_RECEIVED;
    } else {
        answer->stage = DESYNC_WAITING;
        fetch->waiting = answer;
        send_query(self, query);
    }
}

static bool same_query(const report_query *a, const report_query *b)
{
    return strcmp(a->id, b->id) == 0 && a->peer == b->peer && a->from_ms == b->from_ms &&
           a->until_ms == b->until_ms;
}

const desync_answer *desync_fetch_get(client *self, const report_query *query, bool *changed)
{
    desync_fetch *fetch = &self->desyncs;
    desync_answer *answer = report_query_is_list(query) ? &fetch->list : &fetch->report;
    bool cut_off = answer->stage == DESYNC_WAITING && self->phase != CONNECTED;
    fetch->changed = changed;
    if (answer->stage == DESYNC_UNASKED || cut_off || !same_query(&answer->query, query))
        ask(self, answer, query);
    return answer;
}
