#include "agent/commands/call_results.h"

#include <string.h>

#include "agent/tables/stored_rows.h"
#include "base/text.h"

void call_reply(console *to, admin_message type, uint64_t request, outcome result, const char *text)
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

bool call_made_by(const call *made, const console *client)
{
    return made->id && client->bit && memcmp(made->key, console_key(client), KEY_SIZE) == 0 &&
           memcmp(made->client_id, client->client_id, ADMIN_CLIENT_ID_SIZE) == 0;
}

void call_reply_to_caller(const pt_agent *agent, const call *made, admin_message type,
                          const char *text)
{
    for (size_t i = 0; i < agent->console_count; i++)
        if (call_made_by(made, agent->consoles[i]))
            call_reply(agent->consoles[i], type, made->request, made->result, text);
}

call *call_find_request(pt_agent *agent, const console *from, uint64_t request)
{
    for (size_t i = 0; i < REMEMBERED_CALLS; i++)
        if (agent->calls[i].request == request && call_made_by(&agent->calls[i], from))
            return &agent->calls[i];
    return NULL;
}

call *call_find(pt_agent *agent, pt_id id)
{
    for (size_t i = 0; id && i < REMEMBERED_CALLS; i++)
        if (agent->calls[i].id == id)
            return &agent->calls[i];
    return NULL;
}

void call_send_held_refusals(console *to)
{
    for (size_t at = 0; at < to->held_refusals.size; at += sizeof(uint64_t)) {
        uint64_t request;
        memcpy(&request, to->held_refusals.data + at, sizeof request);
        call_reply(to, ADMIN_RESULT, request, OUTCOME_REFUSED, TOO_MANY_COMMANDS);
    }
    buffer_free(&to->held_refusals);
}

bool call_result_is_pending(const pt_agent *agent, const console *client)
{
    for (const call *made = agent->calls; made < agent->calls + REMEMBERED_CALLS; made++)
        if (made->ended && !made->answered && call_made_by(made, client))
            return true;
    return false;
}

void call_send_result(pt_agent *agent, pt_id id, const char *warning)
{
    call *ended = call_find(agent, id);
    if (!ended || ended->answered)
        return;
    ended->answered = true;
    if (warning)
        call_reply_to_caller(agent, ended, ADMIN_WARNING, warning);
    call_reply_to_caller(agent, ended, ADMIN_RESULT, ended->text);
    for (size_t i = 0; i < agent->console_count; i++) {
        console *client = agent->consoles[i];
        if (!client->held_until_ms || call_result_is_pending(agent, client))
            continue;
        client->held_until_ms = 0;
        call_send_held_refusals(client);
    }
    if (!admin_row_find(agent, ended->key)) /* revoked, but left connected to get this result */
        agent->recheck_admins = true;
}

void call_recall(pt_agent *agent, console *from, message *in)
{
    uint64_t request = get_uint(in, RUN_REQUEST);
    const call *made = call_find_request(agent, from, request);
    if (made && made->answered)
        call_reply(from, ADMIN_RESULT, request, made->result, made->text);
    else if (made)
        call_reply(from, ADMIN_PROGRESS, request, OUTCOME_UNKNOWN, "still running");
    else if (get_uint(in, RUN_INCARNATION) != agent->incarnation || agent->calls_forgotten)
        call_reply(from, ADMIN_RESULT, request, OUTCOME_UNKNOWN, "the session has no record of it");
    else
        call_reply(from, ADMIN_RESULT, request, OUTCOME_FAILED,
                   "it never reached the session, so nothing was done");
}
