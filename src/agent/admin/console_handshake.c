/* Letting a console in: the handshake's payloads, an invite, and the welcome. */
#include <sodium.h>
#include <string.h>

#include "agent/core/state.h"
#include "base/text.h"
#include "storage/invite.h"

enum { MAX_REDEMPTIONS = 8 }; /* so that strangers cannot keep the disk from a ban */

static void answer_greeting(pt_agent *agent, console *link, message *hello)
{
    pt_writer nothing = pt_writer_over(agent->outgoing, 0);
    if (get_uint(hello, HELLO_VERSION) == ADMIN_VERSION)
        console_send(link, &nothing);
    else
        console_break(link, CLOSE_VERSION);
}

void console_deny(pt_agent *agent, console *link, const char *text)
{
    pt_writer frame = pt_writer_over(agent->outgoing, sizeof agent->outgoing);
    put_text(message_begin(&frame, ADMIN_DENIED), DENIED_TEXT, text);
    console_send(link, &frame);
    console_break(link, CLOSE_DENIED);
    audit(agent, &(audit_entry){NULL, link->link.session.remote_key, link->link.conn->address,
                                "connect", NULL, text, 0, OUTCOME_DENIED});
}

/* A console that reconnects replaces its old link, so a request cannot still arrive on that. */
static console_mask take_place(pt_agent *agent, const console *link)
{
    console_mask taken = 0;
    for (size_t i = 0; i < agent->console_count; i++) {
        console *other = agent->consoles[i];
        if (other->bit && memcmp(other->client_id, link->client_id, ADMIN_CLIENT_ID_SIZE) == 0 &&
            memcmp(other->link.session.remote_key, link->link.session.remote_key, KEY_SIZE) == 0)
            console_break(other, CLOSE_DONE);
        taken |= other->bit;
    }
    return ~taken & (taken + 1);
}

static void admit(pt_agent *agent, console *link)
{
    const ledger_row *known = access_find(agent, link->link.session.remote_key);
    if (!known) {
        console_deny(agent, link,
                     "its key is not among the session's admins; ask an owner for an invite");
        return;
    }
    link->bit = take_place(agent, link);
    if (!link->bit) {
        console_break(link, CLOSE_BUSY);
        return;
    }
    text_copy(link->admin, sizeof link->admin, ledger_text(known, "name"));
    link->role = role_named(ledger_text(known, "role"));
    log_line(&agent->log, PT_LOG_DEBUG, "admin %s came in from %s", link->admin,
             link->link.conn->address);
    pt_writer frame = pt_writer_over(agent->outgoing, sizeof agent->outgoing);
    draft welcome = message_begin(&frame, ADMIN_WELCOME);
    put_text(welcome, WELCOME_SESSION, agent->session);
    put_uint(welcome, WELCOME_INCARNATION, agent->incarnation);
    put_text(welcome, WELCOME_ADMIN, link->admin);
    put_uint(welcome, WELCOME_ROLE, link->role);
    console_send(link, &frame);
}

static void redeemed(pt_agent *agent, const chore *finished)
{
    uint8_t key[KEY_SIZE];
    agent->redemptions--;
    if (finished->ok && key_parse(member_text(finished->given, "key"), key)) {
        access_take_roll(agent, finished->roll);
        access_enforce(agent);
        const ledger_row *known = access_find(agent, key);
        if (known)
            audit(agent, &(audit_entry){ledger_text(known, "name"), key,
                                        member_text(finished->given, "from"), "join", NULL,
                                        ledger_text(known, "role"), 0, OUTCOME_DONE});
    }
    for (size_t i = 0; i < agent->console_count; i++) {
        console *link = agent->consoles[i];
        if (link->redeeming != finished->ticket || link->broken)
            continue;
        if (finished->ok)
            admit(agent, link);
        else
            console_deny(agent, link, finished->error.text);
    }
}

static void redeem(pt_agent *agent, console *link, const uint8_t secret[INVITE_SECRET_SIZE])
{
    char hash[INVITE_HASH_SIZE];
    char key[KEY_TEXT_SIZE];
    link->redeeming = ++agent->last_ticket;
    if (agent->redemptions < MAX_REDEMPTIONS &&
        clerk_ask(agent->clerk,
                  &(chore){.task = store_redeem,
                           .given = json_pack("{s:s, s:s, s:s}", "hash", invite_hash(secret, hash),
                                              "key", key_format(link->link.session.remote_key, key),
                                              "from", link->link.conn->address),
                           .wants_roll = true,
                           .done = redeemed,
                           .ticket = link->redeeming}))
        agent->redemptions++;
    else
        console_break(link, CLOSE_BUSY);
}

void console_greet(pt_agent *agent, console *link, pt_reader *payload)
{
    message hello;
    uint8_t secret[INVITE_SECRET_SIZE];
    bool last = noise_established(&link->link.session);
    if (link->redeeming || !message_read(payload, &hello) || hello.type != ADMIN_HELLO ||
        (last && !get_bytes(&hello, HELLO_CLIENT, link->client_id, ADMIN_CLIENT_ID_SIZE)))
        console_break(link, CLOSE_PROTOCOL);
    else if (!last)
        answer_greeting(agent, link, &hello);
    else if (get_bytes(&hello, HELLO_INVITE, secret, sizeof secret))
        redeem(agent, link, secret);
    else
        admit(agent, link);
    sodium_memzero(secret, sizeof secret);
}
