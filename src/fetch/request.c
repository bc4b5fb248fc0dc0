#include "fetch/request.h"

#include "base/util.h"
#include "os/clock.h"

void fetch_request_write(pt_writer *out, const fetch_request *request)
{
    const history_query *query = &request->query;
    draft fetch = message_begin(out, ADMIN_FETCH);
    put_uint(fetch, FETCH_NUMBER, request->number);
    put_uint(fetch, FETCH_KIND, query->kind);
    put_int(fetch, FETCH_FROM, query->from_ms);
    put_int(fetch, FETCH_TO, query->to_ms);
    put_bool(fetch, FETCH_CONTINUES, request->continues);
    put_uint(fetch, FETCH_STEP, query->step_ms);
    put_uint(fetch, FETCH_TABLES, query->tables);
    put_uint(fetch, FETCH_PEER, query->peer);
    put_uint(fetch, FETCH_RECORD, query->record);
    put_text(fetch, FETCH_TYPE, query->type);
    put_bool(fetch, FETCH_BRIEF, query->brief);
    put_text(fetch, FETCH_PEER_NAME, query->peer_name);
}

static int64_t get_clamped_time(message *in, unsigned key)
{
    int64_t time_ms = get_int(in, key);
    return MIN(MAX(time_ms, 0), OS_LAST_WALL_MS);
}

fetch_request fetch_request_read(message *in)
{
    uint64_t kind = get_uint(in, FETCH_KIND);
    uint64_t step_ms = get_uint(in, FETCH_STEP);
    uint64_t tables = get_uint(in, FETCH_TABLES);
    fetch_request request = {
        .number = get_uint(in, FETCH_NUMBER),
        .continues = get_bool(in, FETCH_CONTINUES),
        .query = {.kind = (query_kind)MIN(kind, QUERY_KINDS),
                  .from_ms = get_clamped_time(in, FETCH_FROM),
                  .to_ms = get_clamped_time(in, FETCH_TO),
                  .step_ms = (uint32_t)MIN(step_ms, UINT32_MAX),
                  .tables = tables ? (unsigned)(tables & ALL_TABLES) | TABLE_BIT(TABLE_STATUS) : 0,
                  .peer = get_uint(in, FETCH_PEER),
                  .record = get_uint(in, FETCH_RECORD),
                  .brief = get_bool(in, FETCH_BRIEF)}};
    get_text(in, FETCH_TYPE, request.query.type, sizeof request.query.type);
    get_text(in, FETCH_PEER_NAME, request.query.peer_name, sizeof request.query.peer_name);
    return request;
}
