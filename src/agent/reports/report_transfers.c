/* Serving reports: each console has one query at a time, and the disk is read for one console at a
 * time. */
#include <string.h>

#include "agent/reports/report_state.h"
#include "agent/reports/reports.h"

enum {
    PIECE_BYTES = 3900,
    UPDATE_BYTES = 32 * 1024,        /* sent in one update, to all consoles */
    REPORT_WINDOW = ADMIN_WINDOW / 2 /* so that live data always finds room */
};

static size_t number_of(const console *client)
{
    size_t number = 0;
    while (client->bit >> number > 1)
        number++;
    return number;
}

/* NULL if the console that asked has gone. */
static console *asker_of(const pt_agent *agent, size_t number)
{
    const report_transfer *transfer = &agent->reports->transfers[number];
    for (size_t i = 0; i < agent->console_count; i++) {
        console *client = agent->consoles[i];
        if (client->bit == (console_mask)1 << number && !client->broken &&
            client->opened_ms == transfer->opened_ms &&
            memcmp(client->client_id, transfer->client_id, ADMIN_CLIENT_ID_SIZE) == 0)
            return client;
    }
    return NULL;
}

static void end_transfer(report_store *self, size_t number)
{
    if (self->transfers[number].stage == TRANSFER_READING)
        atomic_store(&self->reading.cancelled, true);
    buffer_free(&self->transfers[number].answer);
    self->transfers[number] = (report_transfer){0};
}

static void send_error(pt_agent *agent, console *to, uint64_t request, const char *text)
{
    pt_writer frame = new_frame(agent);
    draft out = message_begin(&frame, ADMIN_REPORT);
    put_uint(out, REPORT_REQUEST, request);
    put_text(out, REPORT_ERROR, text);
    console_send(to, &frame);
}

static int64_t get_time(message *in, unsigned key)
{
    uint64_t time_ms = get_uint(in, key);
    return (int64_t)MIN(time_ms, (uint64_t)OS_LAST_WALL_MS);
}

void reports_take_query(pt_agent *agent, console *client, message *in)
{
    report_transfer wanted = {.stage = TRANSFER_QUEUED,
                              .opened_ms = client->opened_ms,
                              .request = get_uint(in, GET_REPORT_REQUEST),
                              .query = {.peer = get_uint(in, GET_REPORT_PEER),
                                        .from_ms = get_time(in, GET_REPORT_FROM),
                                        .until_ms = get_time(in, GET_REPORT_UNTIL)}};
    get_text(in, GET_REPORT_ID, wanted.query.id, sizeof wanted.query.id);
    memcpy(wanted.client_id, client->client_id, ADMIN_CLIENT_ID_SIZE);
    if (!agent->reports) {
        send_error(agent, client, wanted.request, "this session keeps no desync reports");
        return;
    }
    end_transfer(agent->reports, number_of(client));
    agent->reports->transfers[number_of(client)] = wanted;
}

static void fail_transfer(pt_agent *agent, console *to, const char *why)
{
    send_error(agent, to, agent->reports->transfers[number_of(to)].request, why);
    end_transfer(agent->reports, number_of(to));
}

static void start_reading(pt_agent *agent, console *to)
{
    report_store *self = agent->reports;
    report_reading *job = &self->reading;
    report_transfer *transfer = &self->transfers[number_of(to)];
    pt_error why;
    job->folder = self->folder;
    job->only_session = self->chosen ? agent->session : NULL;
    job->query = transfer->query;
    job->hide_addresses = !sees_addresses(to->role);
    atomic_store(&job->cancelled, false);
    self->reading_for = number_of(to);
    if (workqueue_submit(&self->read_queue, report_reading_run, job, &why))
        transfer->stage = TRANSFER_READING;
    else
        fail_transfer(agent, to, why.text);
}

static void collect_reading(pt_agent *agent)
{
    report_store *self = agent->reports;
    report_transfer *transfer = &self->transfers[self->reading_for];
    if (!self->read_queue.pending || !workqueue_collect(&self->read_queue))
        return;
    workqueue_close(&self->read_queue); /* queries are rare, so no thread is kept between them */
    buffer answer = self->reading.answer;
    self->reading.answer = (buffer){0};
    self->first_served = self->reading_for + 1;
    console *to = transfer->stage == TRANSFER_READING ? asker_of(agent, self->reading_for) : NULL;
    if (to && answer.size) {
        transfer->answer = answer;
        transfer->stage = TRANSFER_SENDING;
        return;
    }
    buffer_free(&answer);
    if (to)
        fail_transfer(agent, to, self->reading.error.text);
    else if (transfer->stage == TRANSFER_READING) /* later, this would cancel the next reading */
        end_transfer(self, self->reading_for);
}

/* Live data may keep a slow link full for ever, so a report gets a third of it even then, and at
 * least one piece a second. */
static bool has_room(const pt_agent *agent, const console *to, const report_transfer *transfer)
{
    bool overdue = !transfer->sent || transfer->owed >= PIECE_BYTES ||
                   agent->now_ms - transfer->sent_ms >= ADMIN_HEARTBEAT_MS;
    return !to->broken && console_in_flight(to) < (overdue ? 2 * ADMIN_WINDOW : REPORT_WINDOW);
}

static void send_pieces(pt_agent *agent, console *to, size_t *bytes_left)
{
    report_transfer *transfer = &agent->reports->transfers[number_of(to)];
    uint64_t live_bytes = transfer->sent ? to->sent_bytes - transfer->link_bytes : 0;
    transfer->owed = MIN(transfer->owed + live_bytes / 2, REPORT_WINDOW);
    while (transfer->sent < transfer->answer.size && *bytes_left >= PIECE_BYTES &&
           has_room(agent, to, transfer)) {
        size_t size = MIN(transfer->answer.size - transfer->sent, (size_t)PIECE_BYTES);
        pt_writer frame = new_frame(agent);
        draft out = message_begin(&frame, ADMIN_REPORT);
        put_uint(out, REPORT_REQUEST, transfer->request);
        put_uint(out, REPORT_SIZE, transfer->answer.size);
        put_bytes(out, REPORT_DATA, transfer->answer.data + transfer->sent, size);
        console_send(to, &frame);
        transfer->sent += size;
        transfer->sent_ms = agent->now_ms;
        transfer->owed -= MIN(transfer->owed, size);
        *bytes_left -= size;
    }
    transfer->link_bytes = to->sent_bytes;
    if (transfer->sent == transfer->answer.size)
        end_transfer(agent->reports, number_of(to));
}

/* A query waits for a report that is being written, because it may be the one that is wanted. */
void reports_send(pt_agent *agent)
{
    report_store *self = agent->reports;
    size_t bytes_left = UPDATE_BYTES;
    if (!self)
        return;
    collect_reading(agent);
    for (size_t i = 0; i < MAX_CONSOLES; i++) {
        size_t number = (self->first_served + i) % MAX_CONSOLES;
        transfer_stage stage = self->transfers[number].stage;
        if (stage == TRANSFER_UNUSED)
            continue;
        console *to = asker_of(agent, number);
        if (!to)
            end_transfer(self, number);
        else if (stage == TRANSFER_SENDING)
            send_pieces(agent, to, &bytes_left);
        else if (stage == TRANSFER_QUEUED && !self->read_queue.pending && !self->writer.busy)
            start_reading(agent, to);
    }
}
