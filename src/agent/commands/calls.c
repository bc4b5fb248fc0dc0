/* The life of a command: it begins once, ends once, and its result is kept for a console that
 * reconnects to ask. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "agent/commands/audit.h"
#include "base/text.h"
#include "base/util.h"

enum { CALL_DEADLINE_MS = 60000, COMMANDS_PER_SECOND = 20, COMMAND_BURST = 100 };
enum { LONGEST_HOLD_MS = 250, MAX_HELD_REFUSALS = 1024 };

static const char too_many[] = "too many commands at once; slow down";

static void reply(console *to, admin_message type, uint64_t request, outcome result,
                  const char *text)
{
    char clean[ADMIN_MAX_RESULT + 1];
    uint8_t space[ADMIN_MAX_RESULT + 64];
    pt_writer frame = pt_writer_over(space, sizeof space);
    draft out = message_begin(&frame, type);
    text_copy(clean, sizeof clean, text);
    put_uint(out, RESULT_REQUEST, request);
    if (type == ADMIN_RESULT)
        put_uint(out, RESULT_OUTCOME, result);
    put_text(out, RESULT_TEXT, clean);
    console_send(to, &frame);
}

static bool made_by(const call *made, const console *client)
{
    return made->id && client->bit &&
           memcmp(made->key, client->secure.session.remote_key, KEY_SIZE) == 0 &&
           memcmp(made->client_id, client->client_id, ADMIN_CLIENT_ID_SIZE) == 0;
}

static void reply_to_caller(const pt_agent *agent, const call *made, admin_message type,
                            const char *text)
{
    for (size_t i = 0; i < agent->console_count; i++)
        if (made_by(made, agent->consoles[i]))
            reply(agent->consoles[i], type, made->request, made->result, text);
}

static call *find_request(pt_agent *agent, const console *from, uint64_t request)
{
    for (size_t i = 0; i < REMEMBERED_CALLS; i++)
        if (agent->calls[i].request == request && made_by(&agent->calls[i], from))
            return &agent->calls[i];
    return NULL;
}

static void release(call *made)
{
    free(made->line);
    free(made->text);
    free(made->target);
    free(made->preface);
    *made = (call){0};
}

/* An unused place, or else the oldest call that has been answered. */
static call *make_room(pt_agent *agent)
{
    call *oldest = NULL;
    for (call *place = agent->calls; place < agent->calls + REMEMBERED_CALLS; place++)
        if ((!place->id || place->answered) && (!oldest || place->id < oldest->id))
            oldest = place;
    if (oldest) {
        agent->calls_forgotten |= oldest->id != 0;
        release(oldest);
    }
    return oldest;
}

static bool within_rate(const pt_agent *agent, console *from)
{
    double earned = (double)(agent->now_ms - from->credit_ms) * COMMANDS_PER_SECOND / 1000;
    from->command_credit =
        from->last_request ? MIN(from->command_credit + earned, COMMAND_BURST) : COMMAND_BURST;
    from->credit_ms = agent->now_ms;
    if (from->command_credit < 1)
        return false;
    from->command_credit--;
    return true;
}

static void send_held_refusals(console *to)
{
    for (size_t at = 0; at < to->held_refusals.size; at += sizeof(uint64_t)) {
        uint64_t request;
        memcpy(&request, to->held_refusals.data + at, sizeof request);
        reply(to, ADMIN_RESULT, request, OUTCOME_REFUSED, too_many);
    }
    buffer_free(&to->held_refusals);
}

static void refuse_as_too_many(pt_agent *agent, console *from, uint64_t request)
{
    buffer *held = &from->held_refusals;
    buffer_append(held, &request, sizeof request);
    if (held->failed)
        console_break(from, CLOSE_BUSY);
    if (!from->held_until_ms || held->size >= MAX_HELD_REFUSALS * sizeof request)
        send_held_refusals(from);
    audit(agent, &(audit_entry){.admin = from->admin,
                                .key = from->secure.session.remote_key,
                                .from = from->secure.conn->address,
                                .what = "a command",
                                .text = too_many,
                                .result = OUTCOME_REFUSED});
}

call *call_begin(pt_agent *agent, console *from, uint64_t request)
{
    const call *earlier = find_request(agent, from, request);
    if (earlier) {
        if (earlier->answered)
            reply(from, ADMIN_RESULT, request, earlier->result, earlier->text);
        return NULL;
    }
    if (request <= from->last_request) {
        console_break(from, CLOSE_PROTOCOL);
        return NULL;
    }
    call *begun = within_rate(agent, from) ? make_room(agent) : NULL;
    from->last_request = request;
    if (!begun) {
        refuse_as_too_many(agent, from, request);
        return NULL;
    }
    *begun = (call){.id = ++agent->last_call,
                    .request = request,
                    .deadline_ms = agent->now_ms + CALL_DEADLINE_MS};
    memcpy(begun->key, from->secure.session.remote_key, KEY_SIZE);
    memcpy(begun->client_id, from->client_id, ADMIN_CLIENT_ID_SIZE);
    memcpy(begun->admin, from->admin, sizeof begun->admin);
    memcpy(begun->from, from->secure.conn->address, sizeof begun->from);
    agent->open_calls++;
    return begun;
}

void call_end(pt_agent *agent, call *ending, outcome result, const char *text)
{
    ending->ended = true;
    ending->result = result;
    char *whole = text_format("%s%s", ending->preface ? ending->preface : "", text);
    ending->text = text_duplicate(whole ? whole : text, ADMIN_MAX_RESULT);
    free(whole);
    agent->open_calls--;
    for (size_t i = 0; i < agent->console_count; i++)
        if (made_by(ending, agent->consoles[i]) && !agent->consoles[i]->held_until_ms)
            agent->consoles[i]->held_until_ms = agent->now_ms + LONGEST_HOLD_MS;
    audit_call(agent,
               &(audit_entry){.admin = ending->admin,
                              .key = ending->key,
                              .from = ending->from,
                              .what = ending->line ? ending->line : "a command",
                              .target = ending->target,
                              .text = ending->text,
                              .peer = ending->peer,
                              .result = result},
               ending->id);
    consoles_refresh_now(agent);
}

static call *find_call(pt_agent *agent, pt_id id)
{
    for (size_t i = 0; id && i < REMEMBERED_CALLS; i++)
        if (agent->calls[i].id == id)
            return &agent->calls[i];
    return NULL;
}

void call_send_result(pt_agent *agent, pt_id id, const char *warning)
{
    call *ended = find_call(agent, id);
    if (!ended || ended->answered)
        return;
    ended->answered = true;
    if (warning)
        reply_to_caller(agent, ended, ADMIN_WARNING, warning);
    reply_to_caller(agent, ended, ADMIN_RESULT, ended->text);
    for (size_t i = 0; i < agent->console_count; i++) {
        console *client = agent->consoles[i];
        if (!client->held_until_ms || call_result_is_pending(agent, client))
            continue;
        client->held_until_ms = 0;
        send_held_refusals(client);
    }
    if (!admins_find(agent, ended->key)) /* revoked, and kept only for this result */
        admins_enforce(agent);
}

bool call_result_is_pending(const pt_agent *agent, const console *client)
{
    for (const call *made = agent->calls; made < agent->calls + REMEMBERED_CALLS; made++)
        if (made->ended && !made->answered && made_by(made, client))
            return true;
    return false;
}

void call_recall(pt_agent *agent, console *from, message *in)
{
    uint64_t request = get_uint(in, RUN_REQUEST);
    const call *made = find_request(agent, from, request);
    if (made && made->answered)
        reply(from, ADMIN_RESULT, request, made->result, made->text);
    else if (made)
        reply(from, ADMIN_PROGRESS, request, OUTCOME_UNKNOWN, "still running");
    else if (get_uint(in, RUN_INCARNATION) != agent->incarnation || agent->calls_forgotten)
        reply(from, ADMIN_RESULT, request, OUTCOME_UNKNOWN, "the session has no record of it");
    else
        reply(from, ADMIN_RESULT, request, OUTCOME_FAILED,
              "it never reached the session, so nothing was done");
}

static call *find_open(pt_agent *agent, pt_id id)
{
    call *found = find_call(agent, id);
    return found && !found->ended ? found : NULL;
}

/* NULL, after refusing the public function, if there is nothing to send or nobody to send it to.
 * Id 0 is no mistake: it is what a handler gets when no console is asking. */
static call *require_open(pt_agent *agent, const char *function, pt_id id, const char *format)
{
    if (!agent || !id)
        return NULL;
    call *open = format ? find_open(agent, id) : NULL;
    if (!format)
        refusal_log(agent, function, "the text is NULL; \"\" says nothing");
    else if (!open)
        refusal_log(agent, function, "call %" PRIu64 " has ended, or never began", id);
    return open;
}

bool pt_agent_answer(pt_agent *agent, pt_id id, pt_outcome result, const char *format, ...)
{
    call *open = require_open(agent, __func__, id, format);
    if (!open)
        return false;
    buffer text = {0};
    BUFFER_PRINT_ARGUMENTS(&text, format);
    call_end(agent, open, result <= PT_FAILED ? (outcome)result : OUTCOME_UNKNOWN,
             buffer_text(&text));
    buffer_free(&text);
    return true;
}

bool pt_agent_progress(pt_agent *agent, pt_id id, const char *format, ...)
{
    const call *open = require_open(agent, __func__, id, format);
    if (!open)
        return false;
    buffer text = {0};
    BUFFER_PRINT_ARGUMENTS(&text, format);
    reply_to_caller(agent, open, ADMIN_PROGRESS, buffer_text(&text));
    buffer_free(&text);
    return true;
}

void call_refuse_usage(const pt_call *made, const char *text)
{
    call *open = find_open(made->agent, made->id);
    if (open)
        call_end(made->agent, open, OUTCOME_MISUSED, text);
}

/* The event outlasts the result, which takes a warning's place on a dashboard. */
static void warn_of_disk(pt_agent *agent, uint64_t id, const char *text)
{
    const call *made = find_call(agent, id);
    call_warn(agent, id, text);
    pt_agent_event(agent, "disk", 0, "a command of %s: %s", made ? made->admin : "an admin", text);
}

void call_submit_job(const pt_call *made, disk_job wanted)
{
    wanted.ticket = made->id;
    wanted.warn = warn_of_disk;
    if (!disk_jobs_submit(made->agent->disk_jobs, &wanted))
        pt_agent_answer(made->agent, made->id, PT_FAILED, DISK_JOB_REFUSED);
}

void call_warn(pt_agent *agent, pt_id id, const char *text)
{
    const call *open = find_open(agent, id);
    if (open)
        reply_to_caller(agent, open, ADMIN_WARNING, text);
}

void call_preface(pt_agent *agent, pt_id id, char *text)
{
    call *open = find_open(agent, id);
    free(open ? open->preface : text);
    if (open)
        open->preface = text;
}

void call_set_target(pt_agent *agent, pt_id id, char *text)
{
    call *open = find_open(agent, id);
    free(open ? open->target : text);
    if (open)
        open->target = text;
}

void calls_expire(pt_agent *agent)
{
    for (size_t i = 0; agent->open_calls && i < REMEMBERED_CALLS; i++) {
        call *made = &agent->calls[i];
        if (made->id && !made->ended && agent->now_ms >= made->deadline_ms)
            call_end(agent, made, OUTCOME_UNKNOWN,
                     disk_jobs_are_late(agent->disk_jobs)
                         ? "no result within a minute, and the session's disk is not answering; "
                           "it may yet take effect"
                         : "the game gave no answer within a minute");
    }
}

void calls_release(pt_agent *agent)
{
    for (size_t i = 0; i < REMEMBERED_CALLS; i++)
        release(&agent->calls[i]);
}
