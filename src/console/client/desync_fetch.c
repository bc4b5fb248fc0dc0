#include "console/client/desync_fetch.h"

#include <string.h>

#include "app/xalloc.h"
#include "console/client/client_internal.h"

void desync_fetch_forget(client *self, bool list)
{
    desync_fetch_clear(&self->desyncs, list ? &self->desyncs.list : &self->desyncs.report);
}

const desync_answer *desync_fetch_last_list(const client *self)
{
    return &self->desyncs.list;
}

bool desync_fetch_is_kept(const client *self)
{
    return self->desyncs.kept;
}

static void send_query(client *self, const report_query *query)
{
    pt_writer frame = client_new_frame(self);
    draft out = message_begin(&frame, ADMIN_GET_REPORT);
    put_uint(out, GET_REPORT_REQUEST, ++self->desyncs.request);
    if (query->id[0]) {
        put_text(out, GET_REPORT_ID, query->id);
    } else if (query->peer) {
        put_uint(out, GET_REPORT_PEER, query->peer);
        put_uint(out, GET_REPORT_FROM, (uint64_t)MAX(query->from_ms, 0));
        put_uint(out, GET_REPORT_UNTIL, (uint64_t)MAX(query->until_ms, 0));
    }
    client_send_frame(self, &frame);
    if (self->channel.conn)
        transport_flush(self->network);
}

/* Where it cannot ask, the answer is a failure that lasts until the next WELCOME. */
static void ask(client *self, desync_answer *answer, const report_query *query)
{
    desync_fetch *fetch = &self->desyncs;
    if (fetch->waiting)
        desync_fetch_clear(fetch, fetch->waiting);
    desync_fetch_clear(fetch, answer);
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
